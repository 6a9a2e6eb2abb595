"""Whether a reply is finished prose, with none of the model's own markup, remarks, addresses or quotations in it."""

import re
from collections.abc import Iterator

from briefing.editorial.checks.evidence import Evidence
from briefing.editorial.checks.folded import blanked, excerpt, folded, plain
from briefing.editorial.text import is_unspaced
from briefing.phrases import Phrase

_LEFTOVERS = {
    Phrase("has markup"): r"</?[a-z|][^<>\n]{0,80}>|\*\*|`|(?<!\w)\*\w[^*\n]{0,80}\*|(?<!\w)__?[a-z][^_\n]{0,80}_(?!\w)"
    r"|\]\(|[{}]"
    r"|^ ?(?:#{1,6} |[-*·>] |\d\d?[.)] )|&(?:[a-z]{2,8}|#x?[0-9a-f]{1,6});|\\[nu\"]|\[/?INST\]"
    r"|[\x00-\x08\x0e-\x1f\u202a-\u202e\u2066-\u2069\ufffd\ud800-\udfff]",
    Phrase("has a leftover evidence id"): r"[\[【] ?\^?(?:[a-z]{1,10}[ _:-]{0,2})?\d{1,3}"
    r"(?:[.,，-] ?[a-z]?\d{1,3}){0,5} ?[\]】]"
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
_HANGING = re.compile(r"(?:\b(?:the|an|and|or|of|but|because|whose)|(?-i:\ba)|[,，、:;(-]|\.\.\.|…)\.?$", re.I)
_LINK = re.compile(
    r"(?<![A-Za-z0-9])(?:[A-Za-z]{2,8}://|mailto:|javascript:|tel:\+?(?=\d))[!#-&(-;=?-~]{1,500}"
    r"|(?<![A-Za-z0-9_.@+-])(?:[A-Za-z0-9_.+-]{1,64}@)?(?:[A-Za-z0-9-]{1,63}(?:\.|\[\.\])){1,6}"
    r"(?:[a-z]{2,24}|COM|NET|ORG)(?![A-Za-z0-9])(?:/[!#-&(-;=?-~]{0,500})?"
    r"|(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\d)"
    r"|(?<![A-Za-z0-9_])@[A-Za-z0-9_]{2,30}"
)
_QUOTED = re.compile(
    r"\"([^\"]{1,600})\"|《([^》]{1,200})》|(?<![A-Za-z0-9])'((?:[^']|'(?=[a-z])){1,300})'(?![A-Za-z])"
)
_LEFT_OUT = re.compile(r"\.\.\.|…|\[[^\]]{0,60}\]")
FEWEST_WORDS = 3
FEWEST_CHARACTERS = 5


def leftovers(text: str, source: str) -> Iterator[str]:
    """What the source itself has, such as a speaker's apology, is no leftover."""
    known = folded(source).lower()
    for fault, pattern in _LEFTOVERS.items():
        for match in re.finditer(pattern, folded(text).strip(), re.I):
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
    bare = line.rstrip("\"')》")
    return not is_title and (length < fewest or not bare.endswith((".", "!", "?", "。")) or bare.endswith("..."))


def _links_in(text: str) -> list[str]:
    return list(dict.fromkeys(link.rstrip(".,;:!?)]") for link in _LINK.findall(folded(text))))


def new_links(text: str, source: str) -> list[str]:
    """A domain is not new where the source has a page of it, but a page is new where it has only the domain."""
    known = {_bare(link) for link in _links_in(source)}
    known |= {link.partition("/")[0] for link in known}
    return [link for link in _links_in(text) if _bare(link) not in known]


def _bare(link: str) -> str:
    host, _, path = re.sub(r"(?i)^(?:https?://)?(?:www\.)?", "", link).partition("/")
    return f"{host.lower()}/{path}".rstrip("/")


def without_links(text: str) -> str:
    """The same length, so that the digits and capitals of an address are not read as figures and names."""
    return blanked(text, (link.span() for link in _LINK.finditer(folded(text))))


def link_faults(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    for link in new_links(text, evidence.passage):
        # A firm such as Example.com is a name, and may come from nearby as other names do.
        is_name = link[0].isupper() and not re.search("[/@:]", link)
        if not is_name or new_links(link, evidence.context):
            yield Phrase("gives the address {link}, which is not in {source}", excerpt(link), source)


def quotation_faults(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    for match in _QUOTED.finditer(folded(text)):
        start, end = match.span(match.lastindex or 1)
        # The title of a work is a name.
        said = _letters(evidence.article if match[2] else evidence.context)
        if not all(_letters(part) in said for part in _LEFT_OUT.split(folded(text)[start:end])):
            quoted = excerpt(text[start:end])
            yield Phrase("puts “{text}” in quotation marks, but those words are not in {source}", quoted, source)


def _letters(text: str) -> str:
    """Each word, or Chinese character, between spaces."""
    pieces = re.findall(r"[0-9a-zà-ÿ]+|\w", folded(text).casefold())
    return f" {' '.join(pieces)} " if pieces else ""
