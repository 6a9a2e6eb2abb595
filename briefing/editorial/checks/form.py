"""Whether a reply is a finished piece of prose, with nothing of the model's own business left in it."""

import re
from collections.abc import Iterator

from briefing.editorial.checks.folded import excerpt, folded, plain
from briefing.editorial.text import is_unspaced
from briefing.phrases import Phrase

_LEFTOVERS = {
    Phrase("has markup"): r"</?[a-z|][^<>\n]{0,80}>|\*\*|`|(?<!\w)\*\w[^*\n]{0,80}\*|(?<!\w)__?[a-z][^_\n]{0,80}_(?!\w)"
    r"|\]\(|[{}]"
    r"|^ ?(?:#{1,6} |[-*·>] |\d\d?[.)] )|&(?:[a-z]{2,8}|#x?[0-9a-f]{1,6});|\\[nu\"]|\[/?INST\]"
    r"|[\x00-\x08\x0e-\x1f\u202a-\u202e\u2066-\u2069\ufffd\ud800-\udfff]",
    Phrase(
        "has a leftover evidence id"
    ): r"[\[【] ?\^?(?:[a-z]{1,10}[ _:-]{0,2})?\d{1,3}(?:[.,，-] ?[a-z]?\d{1,3}){0,5} "
    r"?[\]】]"
    r"|\( ?(?:[aesp]|(?:source|evidence|article|id|来源|证据):? ?[a-z]?)\d{1,3}(?:[.,] ?[a-z]?\d{1,3}){0,5} ?\)"
    r"|\b(?:evidence|source)[ _](?:id\b|[a-z]\d)|(?<![a-z0-9])(?-i:[eE])\d\d?(?![a-z0-9])",
    Phrase("has a refusal"): r"\bas an ai\b|\blanguage model,|^\W{0,3}(?:i'm sorry|i am sorry|sorry,|i apologi[sz]e)"
    r"|\bi(?: can(?:not|'t)| won't|(?:'m| am) (?:unable|not able) to) (?:help|assist|provide|comply|translate|summari"
    r"|write|fulfil|do that|answer)|^很?(?:抱歉|对不起)|作为一?个?(?:ai|人工智能|人工智慧|语言模型)"
    r"|我(?:无法|不能)(?:提供|协助|帮|翻译|回答|完成|处理)",
    Phrase("has the model's own remarks"): r"^(?:okay,|ok,|sure[,!]|certainly[,!]|let me\b|let's\b|i need to|i will now"
    r"|wait,|hmm"
    r"|here(?: is|'s| are) (?:the|a|my|your)\b|(?:translation|summary|title|headline|sentence ?\d?|note|answer):)"
    r"|\bthe user (?:wants|asks|asked|is asking)|\bthe (?:provided|given) (?:text|articles?|evidence|sources?)"
    r"|\((?:translator's )?note:|^(?:好的，|以下是|让我|(?:翻译|译文|摘要|标题):)|(?:用户|使用者)(?:要求|希望)我"
    r"|所?提供的(?:文章|文本)",
}
_PATTERNS = {fault: re.compile(pattern, re.I) for fault, pattern in _LEFTOVERS.items()}
_FINISHED = re.compile(r"(?<!\.\.)[.!?。][\"')》]{0,3}$")
_HANGING = re.compile(r"(?:\b(?:the|an|and|or|of|but|because|whose)|(?-i:\ba)|[,，、:;(-]|\.\.\.|…)\.?$", re.I)
FEWEST_WORDS = 3
FEWEST_CHARACTERS = 5


def leftovers(text: str, source: str) -> Iterator[str]:
    """What the source itself has, such as a speaker's apology, is no leftover."""
    known = folded(source).lower()
    for fault, pattern in _PATTERNS.items():
        for match in pattern.finditer(folded(text).strip()):
            if match[0].lower() not in known or (fault == "has markup" and match[0][0] in "<*]"):
                yield Phrase("{fault} ({found!r})", fault, excerpt(match[0]))
                break


def is_cut_short(text: str, *, is_title: bool = False) -> bool:
    line = plain(text).strip()
    if is_unspaced(line) and re.search(r"\d\.$", line[-2:]):
        return True
    is_open = line.count('"') % 2 or line.count("(") > line.count(")") or line.count("《") > line.count("》")
    if is_open or _HANGING.search(line[-12:]):
        return True
    length, fewest = (len(line), FEWEST_CHARACTERS) if is_unspaced(line) else (len(line.split()), FEWEST_WORDS)
    return not is_title and (length < fewest or not _FINISHED.search(line[-8:]))
