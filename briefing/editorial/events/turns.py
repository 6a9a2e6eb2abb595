"""The turns that a story can take, so that "adopts" after "weighs" is news and "dismisses" after "rejects" is not."""

from functools import cache

from briefing.editorial.text import terms

_TURNS = {
    "approval": "approves approval adopts passes ratifies enacts signs upholds backs 通过 批准 获批 签署 生效",
    "refusal": "rejects dismisses refuses vetoes blocks denies overturns bans 否决 驳回 拒绝 推翻 禁止",
    "agreement": "deal agreement agrees settles truce ceasefire 协议 和解 达成 停火",
    "end": "ends cancels scraps abandons withdraws suspends halts postpones 结束 取消 撤回 撤销 暂停 推迟 终止",
    "return": "reopens resumes restores reinstates 恢复 重启 复工 重开",
    "departure": "resigns resignation quits sacked ousted 辞职 请辞 下台 免职 开除",
    "arrest": "arrests detains captures 逮捕 被捕 拘留 落网 羁押",
    "lawsuit": "sues lawsuit indicts charges 起诉 提告 控告",
    "verdict": "convicts acquits guilty sentenced jailed fined 判刑 判处 宣判 定罪 无罪 罚款",
    "death": "dies died dead death killed 死亡 去世 身亡 罹难 遇难",
    "apology": "apologises apologizes admits 道歉 致歉 承认",
}
"""Model-written. The names are stored in `KnownEvent`, so they must stay."""


def turns_in(text: str) -> set[str]:
    return {_turn_by_term()[term] for term in terms(text) if term in _turn_by_term()}


@cache
def _turn_by_term() -> dict[str, str]:
    return {term: turn for turn, words in _TURNS.items() for term in terms(words)}
