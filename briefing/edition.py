"""What readers see, and the parcel that carries it to a target."""

import datetime
from typing import Literal, Self

from briefing.record import Record, Time


class Sentence(Record):
    text: str
    quote: str
    """Occurs verbatim in the stored text of the article at `url`."""
    url: str
    edited: bool = False
    """The words are the editor's. The quote is the evidence that the sentence had before."""
    translations: dict[str, str] = {}
    """`text` in the topic's other languages, by tag."""

    def __hash__(self) -> int:
        return hash((self.text, self.quote, self.url))


class Citation(Record):
    url: str
    title: str
    publisher: str


class Topic(Record):
    id: str
    title: str
    language: str
    """A BCP 47 tag such as `en`, `zh-TW` or `zh-CN`; `und` when it cannot be told."""
    urls: tuple[str, ...]
    """Every article of the event, quoted or not."""
    sources: tuple[Citation, ...]
    """One for each of `urls`, in the same order."""
    sentences: tuple[Sentence, ...]
    translations: dict[str, str] = {}
    """`title` in each other language that the whole topic is in, by tag."""
    quoted_language: str | None = None
    """The language of the quotes, where that is not `language`."""
    written_by: str | None = None
    """The model that wrote it. With none, its sentences are quoted, or are translations of their quotes."""

    def __hash__(self) -> int:
        return hash((self.id, self.title, self.sentences))

    def in_language(self, tag: str) -> Self:
        """As a reader of that language sees it: unchanged, if it has no such translation."""
        if tag not in self.translations:
            return self
        sentences = (each.model_copy(update={"text": each.translations[tag]}) for each in self.sentences)
        changes = {"title": self.translations[tag], "language": tag, "sentences": tuple(sentences)}
        return self.model_copy(update=changes | {"quoted_language": self.quoted_language or self.language})


class Briefing(Record):
    """Everything a reader will see. Its digest is what an editor approves, so no run id or clock time is in it."""

    domain: str
    date: datetime.date
    name: str
    about: str | None
    language: str
    """The language of the site's own words."""
    site_url: str | None
    """The public address of the domain's pages, ending in a slash."""
    topics: tuple[Topic, ...]
    other_languages: tuple[str, ...] = ()
    """The policy's languages after the first. A topic whose translation failed has none in that language."""


class Parcel(Record):
    """One version of an edition on its way to one target. Every send of it is identical."""

    key: str
    kind: Literal["published", "withdrawn"]
    """A withdrawal's briefing has no topics. A correction or a rollback is published, and `corrected`."""
    version: int
    digest: str
    authorised_at: Time
    corrected: bool = False
    """An earlier version may have reached readers."""
    briefing: Briefing
