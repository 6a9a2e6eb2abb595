"""What readers see, and the parcel that carries it to a target."""

import datetime
from typing import Literal

from briefing.record import Record, Time


class Sentence(Record):
    text: str
    quote: str
    """Occurs verbatim in the stored text of the article at `url`."""
    url: str
    edited: bool = False
    """The words are the editor's. The quote is the evidence that the sentence had before."""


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
