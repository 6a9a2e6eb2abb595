"""Words that carry grammar and no news, and a way to read each word only once."""

from collections.abc import Callable, Iterable

_LONGEST_KEPT = 24
_MOST_KEPT = 100_000


class ByWord(dict[str, str]):
    """Gives the pieces that `read` makes of each stretch between spaces, with a space after each piece.

    Most of a text is words that other texts have had.
    """

    def __init__(self, read: Callable[[str], Iterable[str]]) -> None:
        self._read = read

    def __call__(self, text: str) -> str:
        return "".join(map(self.__getitem__, text.split()))

    def __missing__(self, word: str) -> str:
        made = "".join([f"{piece} " for piece in self._read(word)])
        if len(word) <= _LONGEST_KEPT:
            if len(self) >= _MOST_KEPT:
                self.clear()
            self[word] = made
        return made


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


STOP_WORDS = word_set(
    """
    about above according across added after again against ago all almost along already also although always am among
    amid another any anyone anything are aren around as back because been before being below between both but can
    cannot could couldn did didn do does doesn doing don down during each either else even ever every few get gets
    getting go goes going got had hadn hasn haven having he her here hers herself him himself his how however if
    including into isn itself just last least less like ll made make makes making many may me might more most mr mrs
    ms much must my near new next no nor not now off often once one only onto or other others our out over own per
    put rather re really same say saying says several shall she should since so some something still such take than
    their them themselves then there these they thing things think this those though through time to told too toward
    towards under until up upon us ve very want wasn way we well were weren what when where whether which while who
    whom whose why within without won wouldn year years yet you your
    monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow week
    the of and to in that is for with on was has have at by from it its are will would said be a an der das und den
    von zu mit ist im für auf nicht ein eine dem des sich auch nach wird hat el la los las de del que y en un una por
    con para es se su al ha lo como más no le les du et une qui est dans pour sur au aux par pas il ce à di della che
    e per non è si dei gli nel alla sono da het een dat op te voor met zijn niet aan ook door heeft wordt naar o os as
    do dos em um uma com não na ao foi é и в не на что с по как это из за от для к о был его также
    """
)
"""English ones, and the commonest of German, Spanish, French, Italian, Dutch, Portuguese and Russian."""

CHINESE_PARTICLES = "的了是在也都就把被将等着吗呢这那他她它"
"""Characters that end a word, in Simplified form. A pair that spans one is an accident of word order."""

CHINESE_STOP_WORDS = word_set(
    """
    表示 指出 认为 报道 报导 记者 消息 我们 一个 没有 可以 以及 因为 所以 如果 已经 目前 进行 对于 关于 其中 此外 同时
    不过 根据 对此 相关 有关 方面 问题 情况 今天 今日 昨天 今年 日电 当地 地时 时间 什么 自己 可能 之后 此前 日前
    """
)

NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "  # noqa: SIM905
        "seventeen eighteen nineteen twenty".split(),
        start=2,
    )
}

BRIEFING_WORDS = word_set(
    """
    news latest daily weekly update story report coverage briefing digest newsletter roundup headline topic
    development everything related cover covering follow interested please article reader
    新闻 最新 每日 动态 消息 资讯 报道 报导 相关 有关 关于 议题 话题 关注 追踪 我们 简报 日报 所有 一切
    """
)
"""In an `about` line, these speak of the briefing and not of its subject."""
