"""Whether a sentence reverses its quote, or states as fact what the quote has as a hedge, a rumour or a claim."""

import re
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from briefing.editorial.checks.evidence import Evidence
from briefing.editorial.checks.folded import any_of, folded
from briefing.editorial.events.turns import turns_in
from briefing.editorial.text import is_unspaced, sentences, terms
from briefing.phrases import Phrase

_NOT = any_of(
    r"not(?! only| just| until| more than| least)|never|no(?!\.| more than| (?:less|fewer) than)|nobody|none|neither"
    r"|cannot|[a-z]{2,6}n't|(?:refus|declin)(?:es?|ed) to|fail(?:s|ed)? to|unable to|yet to|den(?:y|ies|ied)",
    "没有?|[尚并从]?未(?!来|成年)|无法|并[非无]|否认|拒绝"
    "|(?<![得毫])不(?![仅但过断少同久到足满幸管论如止明良法安当动超低锈错禁得])",
)
_IMPLIES_NO = (
    r"not|never|no|nor|nobody|none|nothing|neither|cannot|[a-z]{2,6}n't|without|yet|hardly|instead|rather|zero|ban|bans"
    r"|banned|barred|rule[ds] out|(?:refus|declin|fail|den[yi]|reject|lack|avoid|disput|disagree|cancel|prohibit"
    r"|forb|withh|ignor"
    r"|absen|exempt|exclud|fals|doubt|skip|unless|until)[a-z]{0,5}|un(?!der|it|ion|ivers)[a-z]{3,16}|non-?[a-z]{3,16}"
    r"|[a-z]{3,12}less|i(?:n(?:suff|adeq|elig|val|noc|corr|cap)|lleg|mposs)[a-z]+",
    "[不没未无非否拒绝禁免勿难缺零]|取消|排除|驳|失败|暂缓",
)
_MAY_IMPLY_NO = (
    r"little|few|only|against|free|off|out|still|short|(?:block|stop|halt|prevent|oppos|dismiss|suspend|miss|escap"
    r"|remain|keep|kept|closed|los[et]|end|drop|wrong|delay|postpon|safe)[a-z]{0,5}",
    "停|反对|阻止|防止|仍|才|仅|只|继续|维持",
)
_PLAIN_NO = any_of(*_IMPLIES_NO)
_ANY_NO = any_of(*map("|".join, zip(_IMPLIES_NO, _MAY_IMPLY_NO, strict=True)))
_CLAUSE_END = re.compile(r"[;:!?，。\n]|,(?!\d)|(?<![A-Z])\.(?!\w)|\b(?:but|while|although|though|because|after)\b|但")

_OPPOSITES = [
    (any_of(*one), any_of(*other))
    for one, other in (
        (
            (
                "r[io]se[ns]?|rising|increas(?:e[ds]?|ing)|gr[eo]w(?:s|n|th|ing)?|(?:climb|jump|soar|gain"
                "|boost)(?:s|ed)?"
                r"|surge[ds]?|rais(?:e[ds]?|ing)|hike[ds]?|higher|up(?= \d| by| from)",
                "上[涨升调扬]|增[加长至]|提[高升]|[攀飙回]升|调[涨升高]|成长|涨",
            ),
            (
                "f[ae]ll(?:s|en|ing)?|decreas(?:e[ds]?|ing)|drop(?:s|ped)?|decline[ds]?(?! to [a-z])|shr[iau]nks?|cuts?"
                r"|(?:plunge|tumble|reduce)[ds]?|lower(?:s|ed)?|(?:slump|slash)(?:ed)?|down(?= \d| by| from)",
                "下[跌降调滑]|减少|降[低至]|回落|[缩削]减|调降|衰退|萎缩|跌",
            ),
        ),
        (
            (
                "approv(?:e[ds]?|al|ing)|pass(?:e[ds])?|accept(?:s|ed)?|uph[eo]lds?|grant(?:s|ed)",
                "批准|通过|同意|接受|核准",
            ),
            ("reject(?:s|ed|ion|ing)?|veto(?:e[ds])?|overturn(?:s|ed)?|(?:struck|voted) down", "否决|驳回|拒绝|推翻"),
        ),
        (
            ("support(?:s|ed)?|back(?:s|ed)|in favou?r|endorse[ds]?|voted for", "支持|赞成"),
            ("oppos(?:e[ds]?|ing)|voted? against", "反对"),
        ),
        (("w[io]n|wins|victory", "获胜|赢得|胜[诉选出]|当选"), ("los[et]|loses", "落败|输[掉给了]|败[诉选]|落选")),
        (
            ("convict(?:s|ed|ion)|(?<!not )guilty", "有罪|定罪"),
            ("acquit(?:s|ted|tal)?|not guilty|cleared", "无罪"),
        ),
        (
            ("(?:re)?open(?:s|ed|ing)?|resume[ds]?", "开放|重启|恢复|开通"),
            ("clos(?:e[ds]|ing|ure)|close(?! to)|shuts?|suspend(?:s|ed)?|halt(?:s|ed)?", "关闭|封闭|暂停|停止"),
        ),
        (
            ("allow(?:s|ed)?|permit(?:s|ted)|legali[sz]e[ds]?", "允许|准许"),
            ("ban(?:s|ned)?|prohibit(?:s|ed)?|forb(?:ids?|ade)|outlaw(?:s|ed)", "禁止"),
        ),
        (("confirm(?:s|ed)?|admit(?:s|ted)?", "承认|证实"), ("den(?:y|ies|ied)", "否认")),
        (("arrest(?:s|ed)|detain(?:s|ed)", "逮捕|被捕"), ("release[ds]|freed", "释放|获释")),
        (("profits?|surplus", "盈利|获利|盈余|顺差"), ("loss(?:es)?|deficit", "亏损|赤字|逆差")),
        (("succeed(?:s|ed)?|successful(?:ly)?", "成功"), ("fail(?:s|ed|ure)?", "失败")),
        (("impos(?:e[ds]?|ing)|tighten(?:s|ed)?", "收紧|加征"), ("lift(?:s|ed|ing)?|eas(?:e[ds]?|ing)", "放宽|解除")),
        (("b(?:uys?|ought)|acquire[ds]?", "买入|收购"), ("s(?:ells?|old)", "卖出|出售")),
        (("hire[ds]?|appoint(?:s|ed)", "任命|聘请"), ("fired|sack(?:s|ed)|resign(?:s|ed)?", "解雇|辞职|免职")),
        (("improve[ds]?|better|best", "改善|好转"), ("worsen(?:s|ed)?|worse|worst", "恶化")),
        (("highest|largest|biggest", "最高|新高"), ("lowest|smallest", "最低|新低")),
        (("positive", "阳性"), ("negative", "阴性")),
        (("legal|lawful|constitutional", "合法"), ("illegal|unlawful|unconstitutional", "非法|违法")),
        (("survive[ds]?|alive", "生还|幸存"), ("die[ds]?|dead|killed", "死亡|遇难|罹难|丧生")),
        (("praise[ds]?|welcome[ds]", "赞扬|欢迎"), ("critici[sz]e[ds]?|condemn(?:s|ed)?", "批评|谴责")),
    )
]

_POSSIBLE = any_of(
    r"(?-i:may)(?! \d)|might|could(?! not|n't)|possibly|probably|perhaps|(?<!un)likely|(?:expected|thought"
    r"|believed|feared) to",
    "(?<![不尽])可能|或将|或许|也许|恐(?![怖慌惧吓袭])|有望|预计|预料",
)
_ALLEGED = any_of(
    r"alleged(?:ly)?|reportedly|apparently|purportedly|(?:accused|suspected|on suspicion) of|charged with",
    "涉嫌|疑似|据称|据传|被指控?|被控",
)
_INTENDED = any_of(
    r"(?:plan(?:s|ned|ning)?|intend(?:s|ed)?|aims?|hopes?|wants?|seeks?|threaten(?:s|ed|ing)?) to|propos(?:e[ds]|ing)"
    r"|(?:is|are|was|were) considering",
    "(?<![该项的一个此本])计划(?![的，。])|(?<![模虚草])拟(?![定订])|打算|正?考虑(?!到)|研议|提议",
)
_UNSURE = any_of(
    r"may|might|could|can|would|should|if|whether|set to|due to|about to|poised|(?:possib|probab|perhaps|likel|expect"
    r"|thought|believ|fear|potential|risk|appear|seem|suggest|forecast|predict|project|estimat|anticipat|warn|alleg"
    r"|report|apparent|purport|accus|suspect|suspicion|charg|indict|claim|plan|intend|intent|aim|hop|want|seek|sought"
    r"|threat|propos|consider|weigh|mull|eye|prepar|look|schedul|slate|pledg|promis|vow|face|facing|bid|call|urg|loom"
    r"|chance|danger|offer|draft|investigat|prob)[a-z]{0,7}",
    "可能|或|也许|恐|有望|预[计料期估定测]|估计|涉|疑|据[称传悉报]|指控|被[指控]|计划|规划|拟|打算|考虑|研[议究]"
    "|提议|建议|准备|希望"
    "|如果|若|是否|风险|警告|欲|有意|料",
)
_ATTRIBUTED = any_of(r"sa(?:y|ys|id)|according to|told|arrested|over", "称|表示|说|指出|认为")

FRAMED = 0.6
"""The share of a sentence's terms that have to come from inside the frame for it to be telling that part."""

_GRAVE_TURNS = {
    "death": Phrase("a death"),
    "verdict": Phrase("a verdict"),
    "arrest": Phrase("an arrest"),
    "departure": Phrase("a resignation"),
}


class _Frame(NamedTuple):
    opens: re.Pattern[str]
    also_kept_by: re.Pattern[str]


_UNTRUE = _Frame(
    any_of(
        r"falsely|false (?:claim|report|post|stor)[a-z]{0,3}|(?:is|are|was|were) (?:false|untrue)|wrongly|incorrectly"
        r"|mistakenly|erroneous(?:ly)?|rumou?r(?:s|ed)?|hoax(?:es)?|debunk(?:s|ed)?|unfounded|baseless(?:ly)?"
        r"|unsubstantiated|unverified|without (?:any |providing |offering )?(?:evidence|proof)",
        "网传|谣传|谣言|辟谣|造谣|传言|传闻|不实|假消息|误传|谎称|未经证实",
    ),
    any_of("not|no|never|false|untrue|den(?:y|ies|ied)|wrong|fake", "否认|澄清|并[未非无]"),
)
_CLAIMED = _Frame(
    any_of(
        r"claim(?:s|ed|ing)? (?:that|he|she|it|they|to have)|alleg(?:es?|ed|ing) that"
        r"|accus(?:e[ds]?|ing)(?= .{1,80} of )",
        "声称|宣称|指控|指责|爆料",
    ),
    any_of(
        r"(?:claim|alleg|accus|suspect|charg|argu|assert|report)[a-z]{0,7}|sa(?:y|ys|id)|according",
        "称|控|指|涉|爆料|说|表示",
    ),
)
_SUPPOSED = _Frame(
    any_of(r"(?<!even )(?<!as )(?<!asked )if|unless", "如果|倘若|假如|一旦|除非|若(?!干)"),
    any_of(
        r"if|unless|whether|without|[cw]ould|should|may|might|(?:threat|risk|warn|face|depend)[a-z]{0,5}",
        "如|若|一旦|除非|否则|可能|恐|警告",
    ),
)


def stance_faults(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    plain, passage = folded(text), folded(evidence.passage)
    if word := _unmatched_no(passage, plain):
        yield Phrase("drops the “{passage}” of {source}, which reverses it", _in(evidence.passage, word), source)
    elif word := _unmatched_no(plain, passage):
        yield Phrase("reverses {source} with “{text}”", source, _in(text, word))
    elif pair := _opposite(plain, passage):
        said, given = _in(text, pair[0]), _in(evidence.passage, pair[1])
        yield Phrase("says “{text}” where {source} has “{passage}”", said, source, given)
    if word := _dropped_hedge(plain, passage):
        yield Phrase("states as fact what {source} qualifies with “{passage}”", source, _in(evidence.passage, word))
    if opening := _dropped(_UNTRUE, text, evidence) or _dropped(_CLAIMED, text, evidence):
        yield Phrase("states as fact what {source} introduces with “{word}”", source, opening)


def _in(text: str, word: re.Match[str]) -> str:
    """A word of the folded text, as the text itself has it."""
    return text[word.start() : word.end()]


def _first(words: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Each is compared with each of the other text's, and no real sentence has more."""
    return list(islice(words.finditer(text), 12))


def _governed(word: re.Match[str]) -> list[str]:
    """The first terms after it in its clause."""
    rest = _CLAUSE_END.split(word.string[word.end() : word.end() + 100])[0]
    return terms(rest)[: 4 if is_unspaced(rest) else 3]


def _clauses_stating(governed: list[str], text: str) -> list[str]:
    """Those that have the first term and, of several, another."""
    needed = min(2, len(set(governed)))
    clauses = [(clause, set(terms(clause))) for clause in _CLAUSE_END.split(text)] if governed else []
    return [clause for clause, own in clauses if governed[0] in own and len(own.intersection(governed)) >= needed]


def _unmatched_no(denying: str, other: str) -> re.Match[str] | None:
    """A negation in one text of something that the other plainly asserts."""
    for word in _first(_NOT, denying):
        governed = _governed(word)
        theirs = _clauses_stating(governed, other)
        is_asserted_too = any(not _NOT.search(clause) for clause in _clauses_stating(governed, denying))
        if theirs and not is_asserted_too and not any(_says_no(clause, word) for clause in theirs):
            return word
    return None


def _says_no(text: str, negation: re.Match[str], noes: re.Pattern[str] = _ANY_NO) -> bool:
    """A word such as "closed" can stand in for the negation, but not if it stands beside the negation too."""
    beside = {each.lower() for each in _ANY_NO.findall(_NOT.sub(" ", negation.string))}
    return bool(_NOT.search(text)) or any(each.lower() not in beside for each in noes.findall(text))


def stance_doubts(text: str, evidence: Evidence) -> Iterator[str]:
    """Negations that may reverse the quote, in words too different from its own to be sure."""
    plain, passage = folded(text), folded(evidence.passage)
    for word in _first(_NOT, plain):
        is_borrowed = any(_NOT.search(each) for each in _clauses_stating(_governed(word), folded(evidence.context)))
        if not _says_no(passage, word, _PLAIN_NO) and not is_borrowed:
            yield Phrase("has a negation, “{text}”, and its quote has none", _in(text, word))
            return
    for word in _first(_NOT, passage):
        outside = [passage[: word.start()], *_CLAUSE_END.split(passage[word.end() :])[1:]]
        only_denied = set(_governed(word)[:2]) - set(terms(" ".join(outside)))
        if not _says_no(plain, word) and only_denied.intersection(terms(plain)):
            yield Phrase("leaves out the “{passage}” of its quote", _in(evidence.passage, word))
            return


def _opposite(plain: str, passage: str) -> tuple[re.Match[str], re.Match[str]] | None:
    """Where one thing rose and another fell, only the very next terms tell which is meant."""
    for ours, theirs in (*_OPPOSITES, *(pair[::-1] for pair in _OPPOSITES)):
        alike = _first(ours, passage)
        for said, given in product(_first(ours, plain), _first(theirs, passage)):
            if alike or theirs.search(plain):
                slot = _slot(said)
                is_in_its_place = any(slot) and slot == _slot(given) and slot not in map(_slot, alike)
            else:
                is_in_its_place = bool(_neighbours(said) & _neighbours(given))
            if is_in_its_place and bool(_NOT.search(_clause_before(said))) == bool(_NOT.search(_clause_before(given))):
                return said, given
    return None


def _slot(word: re.Match[str]) -> tuple[list[str], list[str]]:
    return terms(_clause_before(word))[-1:], _governed(word)[:1]


def _clause_before(word: re.Match[str]) -> str:
    return _CLAUSE_END.split(word.string[max(0, word.start() - 100) : word.start()])[-1]


def _neighbours(word: re.Match[str]) -> set[str]:
    return {*terms(_clause_before(word))[-3:], *_governed(word)}


def _dropped_hedge(plain: str, passage: str) -> re.Match[str] | None:
    for hedge in (_POSSIBLE, _ALLEGED, _INTENDED):
        for word in _first(hedge, passage):
            governed = _governed(word)
            ours = _clauses_stating(governed, plain)
            is_hedged_throughout = all(map(hedge.search, _clauses_stating(governed, passage)))
            if ours and is_hedged_throughout and not any(map(hedge.search, ours)):
                is_attributed = hedge is _ALLEGED and _ATTRIBUTED.search(plain)
                if not is_attributed and not _has_another_hedge(plain, word):
                    return word
    return None


def _has_another_hedge(plain: str, dropped: re.Match[str]) -> bool:
    """Whether the sentence has a hedge other than those that it copied, with their next word, from elsewhere."""
    rest = f"{dropped.string[: dropped.start()]}\n{dropped.string[dropped.end() :]}".lower()
    for word in _first(_UNSURE, plain):
        is_copied = plain[word.start() : word.end() + 4].lower() in rest
        # One that stands before the dropped hedge in its clause covers the same words.
        if not is_copied or word[0].lower() in _clause_before(dropped).lower():
            return True
    return False


def framing_doubts(text: str, evidence: Evidence) -> Iterator[str]:
    if word := _dropped(_SUPPOSED, text, evidence):
        yield Phrase("leaves out the “{word}” on which its source makes it depend", word)
    for turn in sorted((turns_in(text) - turns_in(evidence.context)) & _GRAVE_TURNS.keys()):
        yield Phrase("tells of {turn}, for which its evidence has no word", _GRAVE_TURNS[turn])


def _dropped(frame: _Frame, text: str, evidence: Evidence) -> str | None:
    """The frame's word, if the source's sentences that best match the text all have one, and the text has none."""
    own = set(terms(text))
    if not own or frame.opens.search(folded(text)) or frame.also_kept_by.search(folded(text)):
        return None
    shares = {each: len(own.intersection(terms(each))) for each in sentences(evidence.passage)}
    found = None
    for sentence in (each for each, share in shares.items() if share == max(shares.values())):
        word = frame.opens.search(folded(sentence))
        # A claim covers only what follows it. The other frames cover their sentence.
        inside = sentence[word.end() :] if word and frame is _CLAIMED else sentence
        if not word or len(own.intersection(terms(inside))) < FRAMED * len(own):
            return None
        found = found or _in(sentence, word)
    return found
