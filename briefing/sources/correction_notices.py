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


def _label(words: str) -> str:
    """At the start of a line or in brackets, perhaps with a date, and set off from what follows."""
    label = rf"(?:{words})(?: (?:notice|note|appended|article)| ?(?:啟事|聲明|公告|說明|보도))?"
    date = r"(?:[ ,(（]{1,3}(?:\w{1,10}\.? ){0,2}\d[\w ,./]{0,30}[)）]?)?"
    return rf"^\W{{0,4}}{label}{date}(?: ?[:：|.。]| [-–—]|[–—]|(?-i:(?<=[A-Z])-)|$)|[\[(（【]{label}[:：\])）】]"


_THIS = r"\bth(?:is|e above) (?:article|story|post|piece|column|editorial)"
_WAS = r"(?:has been|has now been|was|is)(?: \w+ly)?"
_THIS_IN_CHINESE = r"(?:本文|本篇|本報導|本報道|本新聞|本稿|此文|此篇)[^。，]{0,12}"

_RETRACTED = _any(
    _label(
        "retract(?:ed|ion)|withdrawn|zurückgezogen|widerruf|rétract(?:é|ation)|retra[ct]ta(?:d[oa]|ción|to)"
        "|retrata(?:do|ção)|ritratta(?:to|zione)|ingetrokken|отозван[оа]?|опровержение|已?撤(?:稿|回)|철회"
    ),
    rf"{_THIS} {_WAS} (?:retracted|withdrawn|removed|taken down|unpublished)",
    r"\bthis (?:paper|preprint|submission|manuscript) has been (?:withdrawn|retracted|removed)",
    rf"\b(?:retract(?:ed|ing|s)?|withdrawn|withdrawing|removed) {_THIS}",
    rf"{_THIS_IN_CHINESE}(?:撤回|撤稿|撤下|下架|刪除)|(?:撤回|撤下)(?:本文|本篇|本報導|本報道|此文)",
    r"(?:この|本)記事[^。]{0,30}(?:取り消し|撤回|削除)",
    r"\bdiese[rn] (?:artikel|beitrag|text)\b[^.]{0,40}(?:zurückgezogen|depubliziert)",
    r"\b(?:cet article a été|este artículo (?:ha sido|fue)|est[ea] (?:artigo|matéria) foi|questo articolo è stato)"
    r" (?:r[ei]tir|r[eéi]tra[ct]|dépubli)",
)
_CORRECTED = _any(
    _label(
        "correct(?:ion|ed|ie)|clarification|errat(?:um|a)|corrigendum|korrektur(?:hinweis)?|berichtigung|richtigstellung"
        "|rectifica(?:tif|tion|ción|tie)|corrección|fe de err(?:ores|atas)|correção|erramos|rettifica|correzione"
        "|исправление|поправка|更正|勘誤|(?:お詫びと|おわびと)?訂正|정정|바로잡습니다|تصحيح"
    ),
    rf"{_THIS} {_WAS} (?:corrected|amended|(?:updated|edited|changed|revised)[^.]{{0,40}} to (?:correct|clarify|fix))",
    rf"{_THIS} (?:\w+ly )?(?:corrects|misstated|misidentified|misspelled|incorrectly|wrongly|erroneously)",
    r"\b(?:earlier|previous|original) version of this (?:article|story|post|piece|column|report)",
    r"\bregrets? the error",
    rf"{_THIS_IN_CHINESE}(?:更正|有誤|誤植)|特此更正",
    r"(?:この|本)記事[^。]{0,30}訂正|訂正しました",
    r"\b(?:früheren|ursprünglichen) (?:version|fassung) (?:dieses|des) (?:artikels|textes|beitrags)",
    r"\b(?:version précédente|précédente version) de cet article|\bversión anterior de est[ea] (?:artículo|noticia)",
    r"\bversão anterior dest[ea] (?:artigo|texto|matéria)|\b(?:versione precedente|precedente versione) di questo",
)
# Someone else's notice, which the article reports.
_QUOTED = re.compile(r"“[^“”]*”|\"[^\"]*\"|「[^「」]*」|«[^«»]*»|„[^„“]*“")


def notice_in(line: str) -> Severity | None:
    """What the line says has happened to the article that it stands in, if anything."""
    own_words = simplified(_QUOTED.sub("…", line[:_LONGEST_NOTICE]))
    if _RETRACTED.search(own_words):
        return "retracted"
    return "corrected" if _CORRECTED.search(own_words) else None
