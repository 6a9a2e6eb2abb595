"""What a run learns about the news, from a feed's items to ranked events."""

import datetime
import hashlib
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from briefing.phrases import Phrase, Wording
from briefing.record import Record, Time

ON_SUBJECT = 0.5
PLAINLY_ON_SUBJECT = 0.7
"""The relevance at which an event passes the gate, and that at which it loses nothing to doubt."""


class Item(Record):
    """One entry of a feed. All of its text is plain text."""

    url: str
    title: str
    source: str
    """The feed's address, as the policy gives it."""
    publisher: str
    """The feed's own title, or its host."""
    published: Time | None = None
    summary: str = ""
    text: str = ""
    """The whole article, a paragraph to a line, where the feed carries it."""
    guid: str | None = None
    """The feed's own name for it, if no other entry has the same."""
    secondhand: bool = False
    """Its words are those of whoever pointed to the article, as a search engine or a link blog. None is quoted."""
    stands_alone: bool = False
    """Its text is the evidence, as a paper's abstract is, so its page is not fetched."""
    aliases: tuple[str, ...] = ()
    """Other addresses under which its source has listed it. If one of them has been considered, so has the item."""
    listed_at: Time | None = None
    """When a read first found it, if an earlier read of its source had not."""


class Page(Record):
    """An article's page as it was fetched."""

    url: str
    """Canonical, after redirects and the page's own `rel=canonical`."""
    fetched_at: Time
    html: str
    title: str = ""
    published: Time | None = None
    """As the page itself gives it."""
    headline: str = ""
    """What a reader sees above the article. `title` may have the site's name too, or be out of date."""
    served_from: str = ""
    """The address that answered, for which `etag` and `last_modified` hold."""
    etag: str | None = None
    last_modified: str | None = None


class Article(Record):
    """Evidence: the stored text that quotes are checked against. Paragraphs are separated by newlines."""

    url: str
    title: str
    publisher: str
    text: str
    fetched_at: Time
    published: Time | None = None
    basis: Literal["page", "feed", "summary"] = "page"
    """Where the text is from. With `summary`, the article itself could not be read, and is not a full one."""
    source: str | None = None
    """The address of the policy's source that listed it, if one did."""
    obstacle: Wording | None = None
    """Why the text is not the page's."""
    doubtful: bool = False
    """The page's text bears out so little of its headline and summary that it may not be the article."""
    carried_since: Annotated[datetime.date | None, Field(exclude_if=lambda given: given is None)] = None
    """If it comes from the backlog, its day: that of its date, or else of the edition that found it."""


class Event(Record):
    """Articles that report the same thing."""

    id: str
    urls: tuple[str, ...]
    follows: str | None = None
    """The id of the published event that this one adds new facts to."""
    doubt: Wording = ""
    """Why it may only repeat what it follows. Such an event is a runner-up, unless an editor or a model chooses it."""
    weakness: Wording = ""
    """Why it would only pad an edition."""
    relevance: float = 1.0
    """From 0 to 1: how well it fits the domain's subject."""
    score: float = 0.0
    why_relevant: Wording = ""
    why_scored: Wording = ""
    """What `relevance` and `score` were made of, as sentences for the editor."""
    advice: Wording = ""
    """What a model made of it, for the editor."""
    age_days: Annotated[int, Field(exclude_if=lambda given: not given)] = 0
    """If all of its articles come from the backlog, the age of the newest."""
    promoted: Annotated[bool, Field(exclude_if=lambda given: not given)] = False
    """An editor has made it a topic, whatever the rules say of it."""


def remedy_by_example(event: Event) -> str:
    return Phrase("To let in events like it, list {url} under `examples`.", event.urls[0])


def event_id(urls: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(urls)).encode(errors="replace")).hexdigest()[:12]


class LeftOut(Record):
    """An event that will not be a topic, and why."""

    event: Event
    reason: Wording
    remedy: Wording = ""
    """What would let it in. Only one that came near has one."""


class Selection(Record):
    """What one editorial rule let through, best first where the rule ranks."""

    kept: tuple[Event, ...]
    left_out: tuple[LeftOut, ...] = ()


class Example(Record):
    """A text that shows what is on the domain's subject."""

    title: str
    text: str


class PublishedTopic(Record):
    """What readers were told of a story on one day."""

    day: datetime.date
    title: str
    text: str
