"""Tells a publisher's notice of correction or retraction from news that is about one.

The words prove nothing, since markets correct and bills are withdrawn. A notice has one of two forms: the word stands
as a label, as in "Correction: ...", or the article speaks of itself, as in "This story has been retracted".
"""

import re
from typing import Literal

from briefing.editorial.text import simplified

Severity = Literal["retracted", "corrected"]

_LONGEST_NOTICE = 2_000


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(simplified("|".join(patterns)), re.IGNORECASE)


def _label(words: str) -> re.Pattern[str]:
    """At the start of a line, perhaps with a date, and set off from what follows. Later in a line, it needs a colon."""
    label = rf"(?:{words})(?: (?:notice|note|appended|article)| ?(?:啟事|聲明|公告|說明|보도))?"
    date = r"(?:[ ,(（]{1,3}(?:\w{1,10}\.? ){0,2}\d[\w ,./]{0,30}[)）]?)?"
    set_off = r" ?[:：|.。\])）】]| [-–—]|[–—]|(?-i:(?<=[A-Z])-)|$"
    return _any(rf"^\W{{0,4}}{label}{date}(?:{set_off})", rf"(?:[\[(（【。]|\. ){label}[:：]")


_LABELS: dict[Severity, re.Pattern[str]] = {
    "retracted": _label(
        "retract(?:ed|ion)|withdrawn(?=.)|zurückgezogen|rétract(?:é|ation)|retracta(?:d[oa]|ción)|retrata(?:do|ção)"
        "|ritratta(?:to|zione)|ingetrokken|отозван[оа]?|опровержение|已?撤稿|已?撤回(?=.)|철회"
    ),
    "corrected": _label(
        "correct(?:ions?(?=.)|ion|ed|ie)(?: (?:&|and) \\w+tions)?|clarification"
        "|errat(?:um|a)|corrigendum|korrektur(?:hinweis)?|berichtigung"
        "|richtigstellung|rectifica(?:tif|ción|tie)|corrección|fe de err(?:ores|atas)|correção|erramos|rettifica"
        "|correzione|исправление|поправка|更正|勘誤|(?:お詫びと|おわびと)?訂正|정정|바로잡습니다|تصحيح"
    ),
}

_THIS = r"\bth(?:is|e above) (?:article|story|post|piece|column|editorial)"
# "This post was removed from the budget" is news.
_FROM_ELSEWHERE = r"(?! from (?!(?:our|th(?:is|e) (?:web)?site|publication)))"
# An article may also call what it reports on by these names.
_THIS_OR_ITS_SUBJECT = r"\bthis (?:report|paper|study|preprint|submission|manuscript|version)"
_WAS = r"(?:[^.]{0,80} and)? (?:has been|was|is)(?: now| since| being| \w+ly)?"
_THIS_IN_CHINESE = r"(?:本文|本篇|本報導|本報道|本新聞|本稿)[^。]{0,30}"

_STATEMENTS: dict[Severity, re.Pattern[str]] = {
    "retracted": _any(
        rf"{_THIS}{_WAS} (?:retracted|withdrawn|removed|taken down|unpublished){_FROM_ELSEWHERE}",
        rf"\b(?:retract(?:ed|ing|s)?|withdrawn|withdrawing|removed) {_THIS}(?!['’])",
        r"^(?:a newer version of )?this paper has been withdrawn by",  # arXiv's own words.
        rf"{_THIS_IN_CHINESE}(?:已|予以?|決定|正式)(?:被|經)?(?:撤回|撤稿|撤下|下架)|撤[回下]本(?:文|篇|報導|報道)",
        r"(?:この|本)記事[^。]{0,30}(?:取り消し|撤回)",
        r"\bdiese[rn] (?:artikel|beitrag|text)\b[^.]{0,40}(?:zurückgezogen|depubliziert)",
        r"\b(?:cet article a été|este artículo (?:ha sido|fue)|est[ea] (?:artigo|matéria) foi"
        r"|questo articolo è stato) (?:r[ei]tir|r[eéi]tra[ct]|dépubli)",
    ),
    "corrected": _any(
        rf"{_THIS}{_WAS} (?:corrected|amended)",
        rf"{_THIS}{_WAS} (?:updated|edited|changed|revised).{{0,40}} to (?:correct|clarify|fix|remove)",
        rf"{_THIS} (?:\w+ly )?(?:corrects|misstated|misidentified|misspelled|incorrectly|wrongly|erroneously)",
        rf"\b(?:(?:earlier|previous|original) version of|(?:correction|erratum) to|we have corrected) {_THIS}",
        r"\bregrets? the error",
        r"\ban? (?:earlier|previous) version (?:of this \w+ )?(?:incorrectly|wrongly|misstated)",
        rf"{_THIS_IN_CHINESE}(?:更正|有誤|誤植)|特此更正",
        r"(?:この|本)記事[^。]{0,30}訂正",
        r"\b(?:früheren|ursprünglichen) (?:version|fassung) (?:dieses|des) (?:artikels|textes|beitrags)",
        r"\b(?:version précédente|précédente version) de cet article",
        r"\bvers(?:ión|ão) anterior de ?e?st[ea] (?:artículo|noticia|artigo|texto|matéria)",
        r"\b(?:versione precedente|precedente versione) di questo articolo",
    ),
}
_AMBIGUOUS_STATEMENTS: dict[Severity, re.Pattern[str]] = {
    "retracted": _any(rf"{_THIS_OR_ITS_SUBJECT}{_WAS} (?:retracted|withdrawn)"),
    "corrected": _any(rf"{_THIS_OR_ITS_SUBJECT}{_WAS} corrected", rf"\bearlier version of {_THIS_OR_ITS_SUBJECT}"),
}
_SUBJECTS: dict[Severity, re.Pattern[str]] = {"retracted": _any("retract|withdr"), "corrected": _any(r"\bcorrect")}

# Someone else's notice, which the article reports.
_QUOTED = re.compile(r"“[^“”]*”|\"[^\"]*\"|「[^「」]*」|«[^«»]*»|„[^„“]*“")
# The site's standing request to be told of errors.
_INVITATION = _any(
    r"^[^.。]*(?:(?:error|mistake|typo)[^.]{0,30}\?|\bif you\b[^.]{0,40}(?:error|mistake|typo)|[如若]有[錯誤])"
)
_LAST_WORD = re.compile(r"(?:[\[(（【]| [-–—] )(\w+)[\])）】]?(?: ?[|–—-].*)?$")


def notice_in(line: str, article: str = "") -> Severity | None:
    """What the line says has happened to the article that it stands in. `article` is what that said before."""
    words = _own_words(line)
    for severity, label in _LABELS.items():
        if label.search(words) or _STATEMENTS[severity].search(words):
            return severity
        if _AMBIGUOUS_STATEMENTS[severity].search(words) and not _SUBJECTS[severity].search(article):
            return severity
    return None


def notice_in_headline(headline: str) -> Severity | None:
    """A headline may also end with the label, as in "Bridge is approved (corrected)"."""
    ending = _LAST_WORD.search(headline)
    return notice_in(headline) or (notice_in(f"{ending[1]}:") if ending else None)


def speaks_of_itself(line: str) -> bool:
    """Whether a notice says which article it is about, as a label alone does not."""
    return any(statement.search(_own_words(line)) for statement in _STATEMENTS.values())


def _own_words(line: str) -> str:
    words = simplified(_QUOTED.sub("…", line[:_LONGEST_NOTICE]))
    return "" if _INVITATION.search(words) else words
