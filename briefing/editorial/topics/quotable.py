"""Which of an article's sentences can be quoted, and what an editor would hold against each."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from briefing.editorial.text import HAN, figures, is_another_language, is_unspaced, language_of, terms
from briefing.editorial.text.days import is_background
from briefing.editorial.text.profiles import TITLE_CHARACTERS
from briefing.editorial.text.prose import JOIN, Line, has_stop, reporting
from briefing.editorial.text.voice import colour_of, is_attributed, is_confiding, is_mostly_quotation, is_personal
from briefing.editorial.topics.references import Introductions, leans_back
from briefing.news import Article

READ_CHARACTERS = 6000
READ_SENTENCES = 30
FEWEST_TERMS = 3
FEWEST_WORDS = 5
MOST_WORDS = 80
EASY_WORDS = 45
EASY_FIGURES = 5
FLAW = 0.6
"""What is left of a sentence's worth after each flaw."""

_WHOLE = re.compile(r"""(?![a-z]+\b)(?:[^\W_的]|["“‘„«「『《$£€¿¡]\S).*(?<![:：,，;；…])(?<!\.\.)(?<!…[\])])""")
_CUT_SHORT = re.compile(r"\b(?:Mrs?|Ms|Dr)\.$|^(?![“「]).*(?:表示|指出|[说說称稱]|[问問写寫说說]道)。$")
_DAMAGED = re.compile(
    r"""
    https?:|www\.|\.com/|[<>{}【】\ufffd\x00-\x08]|&\w{2,6};|Ã[\x80-\xbf]|â€|[：，]。
    # Two texts run together.
    | [a-z]:[A-Z][a-z]|[a-z]{2}\.[A-Z][a-z]+\ [a-z]|\.\ ,
    | [a-z]\ (?:The|A)\ [a-z]+\ (?:is|was)\b|\b([A-Z]\w{1,20}\ [A-Z]\w{1,20})\ \1
    """,
    re.VERBOSE,
)
_RUN_IN = re.compile(
    rf"""
    # A byline, a source's tag, a section's number or a label.
    (?<![有名位向对對诉訴答的])[记記]者(?![会會们們在了获獲采採提问問表说說称稱发發注查的就近日今昨，：、\dA-Z]|.{{0,5}}[从從])
    | ^[A-Z]{{3,}}\d+月|\d-\d\d-\d|^\d[“「如为為]|^[^，]{{0,5}}(?:回[顾顧]|提要|摘要|[导導][语語]|[编編]者按)：
    # A heading with a space in it, a speaker's heading, or a heading that the sentence restates.
    | [{HAN}]\s+[{HAN}]|^[^，。“「]{{2,14}}(?<![说說称稱道示出应應调調是下息布佈告报報定明醒])：[^“「"]
    | ([{HAN}]{{7}})[^，。、]{{0,20}}\1
    # A straight quotation mark that has lost its partner to the next sentence.
    | [^：，]"[^"]*。"$
    """,
    re.VERBOSE,
)
_BREATHLESS = re.compile(rf"(?:[{HAN}]|[A-Za-z\d.%]++){{30}}|([{HAN}]{{4}})[{HAN}]{{0,12}}\1")
"""So long a run of Chinese without a comma, or one that repeats itself, is often a heading joined to a sentence."""


class Quotable(NamedTuple):
    text: str
    """Verbatim from the article."""
    url: str
    terms: frozenset[str]
    figures: frozenset[str]
    place: int
    """How many sentences of the article's reporting come before it."""
    after: str
    """The sentence just before it, whether or not that can be quoted."""
    leans_back: bool
    presumes: frozenset[str]
    is_background: bool
    polish: float
    """1 for a plain sentence of reporting, and less for each flaw."""


def quotable_sentences(article: Article) -> Iterator[Quotable]:
    lines = reporting(article, READ_CHARACTERS)[:READ_SENTENCES]
    # "I" jars in a news report, but is how a blog or a release tells its news.
    is_diary = 3 * sum(is_confiding(line.text) for line in lines[:9]) >= max(len(lines[:9]), 4)
    language = language_of(article.text)
    introductions = Introductions("\n".join(line.text for line in lines))
    for place, line in enumerate(lines):
        text = line.text
        if _is_whole(line) and _is_clean(text, article.title[:TITLE_CHARACTERS]) and _is_in(language, text, article):
            yield Quotable(
                text=text,
                url=article.url,
                terms=frozenset(terms(text)),
                figures=frozenset(figures(text)),
                place=place,
                after=line.after,
                leans_back=leans_back(text),
                presumes=introductions.presumed_by(text),
                is_background=is_background(text, article),
                polish=FLAW ** _flaws(text, is_diary),
            )
        introductions.read(text)


def length_of(text: str) -> float:
    """In words, or their equivalent in Chinese characters."""
    return len(text) / 2 if is_unspaced(text) else len(text.split())


def is_balanced(text: str) -> bool:
    """Whether every quotation mark and bracket that it opens is closed, and the reverse."""
    for opening, closing in ("“”", "「」", "『』", "《》", "()", "（）", "[]"):
        # German opens with „ and closes with “.
        marks = re.sub("„[^“]*“", "", text) if opening == "“" else text
        if marks.count(opening) != marks.count(closing) or marks.find(opening) > marks.find(closing):
            return False
    return text.count('"') % 2 == 0 and text.count("‘") <= text.count("’")


def _is_whole(line: Line) -> bool:
    return (
        FEWEST_WORDS <= length_of(line.text) <= MOST_WORDS
        and len(set(terms(line.text))) >= FEWEST_TERMS
        and not line.is_spoken
        and bool(_WHOLE.fullmatch(line.text))
        and not _CUT_SHORT.search(line.text)
        and is_balanced(line.text)
    )


def _is_clean(sentence: str, title: str) -> bool:
    if _DAMAGED.search(sentence):
        return False
    if not is_unspaced(sentence):
        return length_of(title) < 4 or not sentence.partition(f"{title.strip()} ")[2][:1].isupper()
    headline = "".join(title.split())
    has_headline = len(headline) >= 8 and sentence.partition(headline)[2][:1].isalnum()
    return not (has_headline or _RUN_IN.search(sentence) or JOIN.search(sentence))


def _is_in(language: str, sentence: str, article: Article) -> bool:
    return is_unspaced(sentence) == is_unspaced(article.text) and not is_another_language(sentence, language)


def _flaws(sentence: str, is_diary: bool) -> float:
    # Chinese joins with commas what English would make two sentences.
    easy_words = EASY_WORDS * (1.3 if is_unspaced(sentence) else 1)
    return (
        colour_of(sentence) * (0.5 if is_diary else 1)
        + is_personal(sentence) * (0.5 if is_diary else 3)
        + is_mostly_quotation(sentence) * (0.7 if is_attributed(sentence) else 2.5)
        + bool(re.search(r"[@#]\w", sentence))
        + 1.5 * bool(_BREATHLESS.search(sentence))
        + 2 * (not has_stop(sentence) or sentence.endswith(("?", "？")))
        + (len(figures(sentence)) > EASY_FIGURES)
        + max(0.0, length_of(sentence) - easy_words) / 15
    )
