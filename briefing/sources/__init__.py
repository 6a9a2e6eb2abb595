"""What is remembered of a source, and what one more read adds to that."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import AliasChoices, AwareDatetime, Field

from briefing.failure import Failure
from briefing.news import Item
from briefing.phrases import Phrase, Wording, count, joined
from briefing.policy.passwords import Public
from briefing.policy.sources import Source
from briefing.record import Record, Time
from briefing.sources.entries import carried_over, told_apart
from briefing.sources.identity import identity_keys
from briefing.sources.shelf import RHYTHM_DATES, Shelf, Shelved, shelved, unshelved

# Less than the default lookback, so that what a wrong 304 hid is still inside the window when it is found.
TRUST_NOT_MODIFIED_FOR = timedelta(hours=36)
KEEP_DEPARTED_FOR = timedelta(days=14)
MOST_DEPARTED = 5_000

_QUIET_AT_LEAST, _QUIET_WITH_NO_RHYTHM, _QUIET_AT_MOST = (timedelta(days) for days in (7, 30, 90))
_LONGEST_BACK_OFF = timedelta(hours=6)
_POLL_EARLY_BY = timedelta(seconds=30)


class Listing(Record):
    """What a source lists at one time."""

    kind: str = ""
    """Filled in from the source, unless the parser can say more."""
    items: tuple[Item, ...]
    warnings: tuple[Wording, ...] = ()
    gaps: tuple[Wording, ...] = ()
    """What could not be read this time. Unlike a warning, each makes an edition partial."""
    cut_short: Wording | None = None
    """Why its later pages were not read, though they may have had more."""
    next_page: str | None = None
    """The address of its older items, if it is paged."""

    @property
    def remarks(self) -> tuple[str, ...]:
        """All that an editor should know of this read."""
        return tuple(filter(None, (*self.warnings, *self.gaps, self.cut_short)))


class Skimmed(Listing):
    """A long listing without the items that are on the source's shelf, and are unchanged."""

    stamps: tuple[str, ...]
    """For each item of the whole listing. Some are empty."""
    passed_over: frozenset[str]
    """The stamps of those that `items` lacks."""


class Departed(Record):
    """An item that a polled source no longer lists."""

    item: Item
    at: Time


class Validators(Record):
    """What lets the server at `url` answer that nothing has changed."""

    url: str
    etag: str | None = None
    last_modified: str | None = None


class Copy(Record):
    """A source as it was last read in full."""

    front: Annotated[Listing, Field(validation_alias=AliasChoices("front", "listing"))]
    """Its listing, without the items that are on `shelf`."""
    shelf: Shelf | None = None
    read_at: Time
    settings: str
    """What the items were parsed with. A 304 says nothing about how they would be parsed with other settings."""
    validators: Validators | None = None
    validators_lie: bool = False
    departed: tuple[Departed, ...] = ()
    paged_back_to: Time | None = None
    """For a source with pages, the time back to which they were followed."""
    by_relevance: bool = False
    """It is a search whose results come and go, whatever their age."""

    @property
    def listing(self) -> Listing:
        """All of it, which is slow for a long one."""
        return self.front.model_copy(update={"items": self.listed_since(None)}) if self.shelf else self.front

    def listed_since(self, oldest: datetime | None) -> tuple[Item, ...]:
        """Some that are older may be among them."""
        since = oldest.timestamp() if oldest else 0
        return unshelved(self.front.items, self.shelf.rows() if self.shelf else (), lambda row: row.published >= since)

    def with_items(self, items: Sequence[Item], shelf: Shelf | None = None) -> "Copy":
        front = Listing.model_validate(dict(self.front) | {"items": items})
        return self.model_copy(update={"front": front, "shelf": shelf})

    @property
    def known_items(self) -> list[Item]:
        """Those that it lists, and then those that have departed."""
        return [*self.listing.items, *(each.item for each in self.departed)]

    def serves(self, settings: str, since: datetime) -> bool:
        """Whether it has all that a read with these settings would have found, when it was made."""
        far_enough = self.paged_back_to is None or self.paged_back_to <= since
        return settings == self.settings and far_enough and not self.front.gaps

    def validators_for(self, settings: str, since: datetime, now: datetime) -> Validators | None:
        trusted = self.serves(settings, since) and now - self.read_at < TRUST_NOT_MODIFIED_FOR
        return self.validators if trusted and not self.validators_lie else None


class Rollover(Record):
    """A time in which a source may have listed stories that no read saw."""

    since: Time
    until: Time
    reported_in: str | None = None


class SourceRecord(Record):
    domain: str
    url: Public
    health: Literal["unread", "ok", "error"] = "unread"
    kind: str | None = None
    publisher: str | None = None
    first_seen: Time | None = None
    last_seen: AwareDatetime | None = None
    """When it was last asked. Not rounded, because it also puts reads in order."""
    last_ok: Time | None = None
    newest_item: Time | None = None
    last_new_item: Time | None = None
    last_error: Wording | None = None
    failures_in_a_row: int = 0
    warnings: tuple[Wording, ...] = ()
    moved_to: str | None = None
    not_before: AwareDatetime | None = None
    rolled_over: Rollover | None = None
    access_note: Wording | None = None
    """How its site barred its articles, the last time that an edition wanted any."""

    def but(self, **changes: object) -> "SourceRecord":
        return SourceRecord.model_validate(dict(self) | changes)


class SourceRead(Record):
    """One read of a source, and all that is known of the source after it."""

    record: SourceRecord
    stored: Copy | None = None
    changed: bool = False
    """Whether `stored` is new, and not the copy that was there already."""
    failure: Failure | None = None

    def items_since(self, start: datetime, oldest: datetime | None = None) -> list[Item]:
        """What it lists, and then what polls have found and it no longer lists.

        It may lack those that are dated before `oldest`.
        """
        if self.stored is None:
            return []
        listed = self.stored.listed_since(oldest)
        departed = [each.item for each in self.stored.departed if each.item.published or each.at >= start]
        if self.failure and self.stored.read_at < start:
            return [item for item in (*listed, *departed) if item.published]
        return [*listed, *departed]

    def for_edition(self, edition: str) -> "SourceRead":
        """A rollover is reported by one edition: the first to read the source after it."""
        rollover = self.record.rolled_over
        if rollover is None or rollover.reported_in:
            return self
        record = self.record.but(rolled_over=rollover.model_copy(update={"reported_in": edition}))
        return self.model_copy(update={"record": record})


def failed(before: SourceRecord, copy: Copy | None, failure: Failure, now: datetime, wait: float | None) -> SourceRead:
    record = before.but(
        health="error",
        first_seen=before.first_seen or now,
        last_seen=now,
        last_error=failure.detail,
        failures_in_a_row=before.failures_in_a_row + 1,
        moved_to=before.moved_to if wait else None,  # The address in the policy may lead somewhere better by now.
        not_before=now + timedelta(seconds=wait) if wait else None,
    )
    return SourceRead(record=record, stored=copy, failure=failure)


def succeeded(
    before: SourceRecord, old: Copy | None, new: Copy, now: datetime, *, moved_to: str | None, source: Source
) -> SourceRead:
    """After a 304, `new` is `old`."""
    changed, polled = new is not old, source.poll_minutes is not None
    if changed:
        stamps = new.front.stamps if isinstance(new.front, Skimmed) else ("",) * len(new.front.items)
        old, new, left_packed = _unpacked(old, new)
        new = new.model_copy(update={"front": _in_the_light_of(old, new, now)})
    items = new.front.items
    dates = _believable_dates(items, now)
    last_new, rollover, warnings = before.last_new_item, before.rolled_over, list(new.front.remarks)
    if old is None:
        last_new = min([*dates[-1:], now]) if items else None
    elif changed:
        fresh = _not_among(items, old.front.items)
        last_new = now if fresh else last_new
        same_validators = bool(new.validators) and new.validators == old.validators and new.settings == old.settings
        departed = _departed(old, items, now) if polled else []
        lie = old.validators_lie or (same_validators and bool(fresh))
        new = new.model_copy(update={"validators_lie": lie, "departed": tuple(departed[:MOST_DEPARTED])})
        if len(departed) > MOST_DEPARTED:
            kept = count((now - departed[MOST_DEPARTED].at).days, "day")
            warnings.append(
                Phrase("only {most:,} of its earlier items are kept, which go back about {kept}", MOST_DEPARTED, kept)
            )
        # What leaves a page is found on the next, and a search's results come and go.
        if not (source.search or new.paged_back_to) and _rolled_over(old, items, fresh):
            since = rollover.since if rollover and not rollover.reported_in else before.last_ok or old.read_at
            rollover = Rollover(since=since, until=now)
    first_seen = before.first_seen or now
    if (silence := now - (last_new or first_seen)) > _longest_usual_silence(dates):
        days = count(silence.days, "day")
        warnings.append(Phrase("it has had nothing new for {days}: it may have stopped or moved", days))
    if new.validators_lie:
        warnings.append(
            Phrase("its ETag and Last-Modified stay the same when it changes, so it is always read in full")
        )
    if moved_to:
        warnings.append(Phrase("it has moved for good to {url}, which is read in its place", moved_to))
    record = before.but(
        health="ok",
        kind=new.front.kind,
        publisher=items[0].publisher if items and not source.search else before.publisher,
        first_seen=first_seen,
        last_seen=now,
        last_ok=now,
        newest_item=dates[-1] if dates else before.newest_item,
        last_new_item=last_new,
        failures_in_a_row=0,
        warnings=warnings,
        moved_to=moved_to,
        not_before=None,
        rolled_over=rollover,
    )
    if changed:
        new = new.with_items(*shelved(items, stamps, left_packed, now))
    return SourceRead(record=record, stored=new, changed=changed)


def _unpacked(old: Copy | None, new: Copy) -> tuple[Copy | None, Copy, dict[str, Shelved]]:
    """Both with no shelf and with all that bears on their comparison, and by their stamps the items that do not.

    An item that was passed over shares nothing with any other. So it matters only if it comes first, or if the
    newest ones have gone, which showed the source's rhythm and joined one read to the next.
    """
    if not (old and old.shelf):
        return old, new, {}
    rows, front, still_listed = old.shelf.rows(), new.front, []
    if isinstance(front, Skimmed):
        places = {stamp: place for place, stamp in enumerate(front.stamps) if stamp in front.passed_over}
        still_listed = [Shelved(places[row.stamp], *row[1:]) for row in rows if row.stamp in places]
    shelved_until = max(row.published for row in rows)
    newest = [item for item in old.front.items if item.published and item.published.timestamp() > shelved_until]
    is_joined = {(each.url, each.published) for each in newest} <= {(each.url, each.published) for each in front.items}
    left_packed = {row.stamp: row for row in still_listed if is_joined and row.place}

    def matters(row: Shelved) -> bool:
        return row.stamp not in left_packed

    before, items = unshelved(old.front.items, rows, matters), unshelved(front.items, still_listed, matters)
    return old.with_items(before), new.with_items(items), left_packed


def _in_the_light_of(old: Copy | None, new: Copy, now: datetime) -> Listing:
    """The new listing, with an address for each story and the time at which each was first listed."""
    listing = new.listing.model_copy(update={"items": told_apart(new.listing.items)})
    if old is None or new.by_relevance:
        return listing
    is_whole = not (old.paged_back_to or old.listing.gaps or old.listing.cut_short)
    items, warnings = carried_over(old.known_items, listing.items, now, before_is_whole=is_whole)
    return listing.model_copy(update={"items": items, "warnings": listing.warnings + warnings})


def rollover_warning(rollover: Rollover) -> str:
    return Phrase(
        "it rolled over between {since} and {until} UTC, so stories may have been missed: set or "
        "shorten its poll_minutes",
        f"{rollover.since:%Y-%m-%d %H:%M}",
        f"{rollover.until:%Y-%m-%d %H:%M}",
    )


def access_note(bars: Sequence[Failure | None]) -> str | None:
    """`bars` has, for each of a source's articles, what barred it."""
    if not (barred := [each.detail for each in bars if each]):
        return None
    articles, ways = count(len(bars), "article"), joined("; ", sorted(set(barred)))
    return Phrase("the site barred {barred} of the last {articles}: {ways}", len(barred), articles, ways)


def poll_is_due(source: Source, record: SourceRecord | None, now: datetime) -> bool:
    if source.poll_minutes is None:
        return False
    if record is None or record.last_seen is None:
        return True
    usual = timedelta(minutes=source.poll_minutes)
    interval = max(usual, min(usual * 2 ** min(record.failures_in_a_row, 10), _LONGEST_BACK_OFF))
    return now >= max(record.last_seen + interval - _POLL_EARLY_BY, record.not_before or now)


def _believable_dates(items: Sequence[Item], now: datetime) -> list[datetime]:
    return sorted({item.published for item in items if item.published and item.published <= now + timedelta(1)})


def _not_among(items: Sequence[Item], others: Sequence[Item]) -> list[Item]:
    addresses = {item.url for item in others}
    if not (doubtful := [item for item in items if item.url not in addresses]):
        return []
    known = {key for item in others for key in identity_keys(item)}
    return [item for item in doubtful if known.isdisjoint(identity_keys(item))]


def _departed(old: Copy, listed: Sequence[Item], now: datetime) -> list[Departed]:
    gone = [Departed(item=item, at=now) for item in _not_among(old.listing.items, listed)]
    back = {item.url for item in listed}
    return gone + [each for each in old.departed if now - each.at < KEEP_DEPARTED_FOR and each.item.url not in back]


def _rolled_over(old: Copy, now: Sequence[Item], fresh: Sequence[Item]) -> bool:
    """Whether nothing joins this read to the last."""
    before = old.listing.items
    # A source that has shrunk was not full, so it has pushed nothing out.
    if len(before) < 2 or len(fresh) < 2 or len(now) < 0.8 * len(before):
        return False
    dates = _believable_dates(before, old.read_at)
    if not dates:
        return len(fresh) == len(now)
    # An old story that is pinned to the feed joins nothing.
    recent = [item for item in before if item.published and dates[len(dates) // 2] <= item.published <= dates[-1]]
    all_later = all(item.published > dates[-1] for item in fresh if item.published)
    return all_later and len(_not_among(recent, now)) == len(recent)


def _longest_usual_silence(dates: Sequence[datetime]) -> timedelta:
    """A week says much of a wire service, and nothing of a monthly."""
    if len(dates) < 3:
        return _QUIET_WITH_NO_RHYTHM
    longest = max(later - earlier for earlier, later in pairwise(dates[-RHYTHM_DATES:]))
    return min(max(3 * longest, _QUIET_AT_LEAST), _QUIET_AT_MOST)
