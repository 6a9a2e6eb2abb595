"""Which of an article's sentences can be quoted: those that are whole, and have nothing run into them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from briefing.editorial.events.kinds import Kind, kind_of
from briefing.editorial.text import is_another_language, is_unspaced, language_of, terms
from briefing.editorial.text.profiles import TITLE_CHARACTERS
from briefing.editorial.text.prose import Line, reporting
from briefing.editorial.text.voice import is_authors_own
from briefing.editorial.topics.references import Introductions
from briefing.news import Article

READ_CHARACTERS = 6000
READ_SENTENCES = 20
FEWEST_TERMS = 3
FEWEST_WORDS = 5
MOST_WORDS = 125

_WHOLE = re.compile(r"""(?![a-z]+\b)(?:[^\W_的]|["“‘„«「『《$£€¿¡]\S).*(?<![:：,，;；…])(?<!\.\.\.)(?<!…[\])])""")
_DAMAGED = re.compile(
    r"""
    https?:|www\.|\.com/|[<>{}【】\ufffd\x00-\x08]|&\w{2,6};|Ã[\x80-\xbf]|â€|[：，]。
    # Two texts run together.
    | [a-z]:[A-Z][a-z]|[a-z]{2}\.(?:[A-Z][a-z]+\ [a-z]|“[A-Z]|\d/)|\.\ ,|[a-z:]\ \.$|:\ \ [a-z]|[a-z]{3}\.\d+\ [A-Z]
    | [a-z]\ (?:The|A)\ [a-z]+\ (?:is|was)\b|\b([A-Z]\w{1,20}\ [A-Z]\w{1,20})\ \1
    | [\u4e00-\u9fff]\s+[\u4e00-\u9fff]
    # Cut short.
    | \b(?:Mrs?|Ms|Dr)\.$|[^\x00-\x7f]{2}\d\.$|^(?![“「]).*(?:表示|指出|[说說称稱]|[问問写寫说說]道)。$
    """,
    re.VERBOSE,
)


class Quotable(NamedTuple):
    text: str
    """Verbatim from the article."""
    terms: frozenset[str]
    place: int
    """How many sentences of the article's reporting come before it."""
    after: str
    """The sentence just before it, whether or not that can be quoted."""
    opens_paragraph: bool
    presumes: frozenset[str]
    """The terms that a reader must have met before it."""
    is_finding: bool
    """Whether it is where a paper or a ruling, after its background, says what is new."""


def quotable_sentences(article: Article) -> Iterator[Quotable]:
    lines = reporting(article, READ_CHARACTERS)[:READ_SENTENCES]
    title, introductions = article.title[:TITLE_CHARACTERS].strip(), Introductions()
    is_document = kind_of(article) is Kind.PRIMARY
    for place, line in enumerate(lines):
        text = line.text
        has_headline = length_of(title) >= 4 and text.partition(f"{title} ")[2][:1].isupper()
        if _is_whole(line) and not has_headline and not _is_foreign(text, article):
            yield Quotable(
                text=text,
                terms=frozenset(terms(text)),
                place=place,
                after=line.after,
                opens_paragraph=line.opens_paragraph,
                presumes=introductions.presumed_by(text),
                is_finding=is_document and is_authors_own(text),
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
        and not _DAMAGED.search(line.text)
        and is_balanced(line.text)
    )


def _is_foreign(sentence: str, article: Article) -> bool:
    is_same_script = is_unspaced(sentence) == is_unspaced(article.text)
    return not is_same_script or is_another_language(sentence, language_of(article.text))
