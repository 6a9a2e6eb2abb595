"""A long feed that is only skimmed gives all that it would give if it were read in full."""

import json
import random
import zlib
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from activities.sources import feeds
from activities.sources.listings import parse_listing
from activities.web.response import Response
from briefing.policy.sources import Source
from briefing.sources import Copy, SourceRecord, shelf, succeeded
from store.memory import sources as memory

SITE = "https://news.example"
SOURCE = Source(url=f"{SITE}/feed", poll_minutes=60)
NOW = datetime(2026, 3, 2, tzinfo=UTC)
FIELDS = ("title", "link", "guid", "pubDate", "description")
ARTICLE = " ".join(f"The harbour board met on day {n} and agreed to rebuild the north quay." for n in range(14))


def entry(name, published):
    about = f"What happened at berth {name}, and why it matters to the town."
    values = f"Story {name}", f"{SITE}/{name}", f"id-{name}", format_datetime(published), about
    return dict(zip(FIELDS, values, strict=True))


def archive(count):
    return [entry(n, NOW - timedelta(days=n)) for n in range(1, count + 1)]


def rss(entries, title="News"):
    items = ("".join(f"<{name}>{text}</{name}>" for name, text in each.items()) for each in entries)
    return f"<rss><channel><title>{title}</title>{''.join(f'<item>{each}</item>' for each in items)}</channel></rss>"


def json_feed(entries, title="News"):
    names = dict(
        zip((*FIELDS, "content"), ("title", "url", "id", "date_published", "summary", "content_text"), strict=True)
    )
    return json.dumps({"title": title, "items": [{names[key]: each[key] for key in each} for each in entries]})


def read(before, text, now, *, skim=True):
    """The read, and how many entries were passed over. Without `skim`, the last read has no shelf either."""
    record, old = (before.record, before.stored) if before else (SourceRecord(domain="coast", url=SOURCE.url), None)
    stamps = old.shelf.stamps() if old and old.shelf else []
    listing = parse_listing(Response(SOURCE.url, "", text.encode(), now), SOURCE, stamps if skim else None)
    old = old if skim or not old else old.with_items(old.listing.items)
    made = succeeded(record, old, Copy(front=listing, read_at=now, settings=""), now, moved_to=None, source=SOURCE)
    return made, len(getattr(listing, "passed_over", ()))


def change(entries, dice, now):
    one, other, field = dice.choice(entries), dice.choice(entries), dice.choice(FIELDS)
    name, anywhere = dice.randbytes(4).hex(), dice.randrange(len(entries))
    dice.choice(
        [
            lambda: entries.insert(0, entry(name, now)),
            lambda: entries.insert(anywhere, entry(name, now - timedelta(dice.randint(0, 60)))),
            lambda: entries.insert(anywhere, entry(name, now) | {field: other.get(field, "")}),
            lambda: entries.extend(entry(f"{name}{n}", now) | {field: other.get(field, "")} for n in range(2)),
            lambda: entries.append(dict(one)),
            lambda: entries.remove(one),
            lambda: entries.pop(),
            lambda: entries.reverse(),
            lambda: dice.shuffle(entries),
            lambda: one.pop(field, None),
            lambda: one.update({field: other.get(field, "")}),
            lambda: one.update({field: entry(name, now)[field]}),
            lambda: one.update(title=f"RETRACTED: {one.get('title')}"),
            lambda: one.update(link=f"{other.get('link', SITE)}#{name}"),
            lambda: one.update(pubDate=dice.choice(["03/02/2026", "25/01/2026", "1985-01-01", "2099-01-01", "soon"])),
            lambda: one.update(content=ARTICLE),
            lambda: [each.pop("content", None) for each in entries[:anywhere]],
            lambda: dice.random() < 0.2 and one.update(link=f"https://elsewhere.example/{name}"),
        ]
    )()


@pytest.mark.parametrize("seed", range(8))
def test_skimming_changes_nothing_whatever_the_feed_does(seed, monkeypatch):
    for module in (feeds, shelf):
        monkeypatch.setattr(module, "LONG", 25)
    monkeypatch.setattr(feeds, "MAX_FULL_TEXT_CHARACTERS", 2 * len(ARTICLE))
    dice, entries, written = random.Random(seed), archive(45), json_feed if seed % 4 == 3 else rss
    for each in entries[:: 6 if seed % 2 else 100]:
        each["content"] = ARTICLE
    skimmed, whole, passed_over = None, None, 0
    for day in range(12):
        now, text = NOW + timedelta(day), written(entries, "News" if day < 10 else "Renamed")
        (skimmed, passed), (whole, _) = read(skimmed, text, now), read(whole, text, now, skim=False)
        assert skimmed.stored.listing == whole.stored.listing
        assert (skimmed.record, skimmed.stored.departed) == (whole.record, whole.stored.departed)
        passed_over += passed
        for _ in range(dice.randint(1, 3)):
            change(entries, dice, now + timedelta(1))
    assert passed_over


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ({100: {"pubDate": "03/02/2025"}}, {0: {"pubDate": "25/02/2026"}}),
        ({}, {n: {"link": f"https://elsewhere.example/{n}"} for n in range(30)}),
        ({0: {"content": ARTICLE}, 100: {"content": ARTICLE}}, {0: {"content": ""}}),
    ],
    ids=["a date settles another's order", "links elsewhere are few among all", "room is freed for a full text"],
)
def test_an_entry_is_read_again_when_the_rest_of_the_feed_bears_on_it(first, then, monkeypatch):
    monkeypatch.setattr(feeds, "MAX_FULL_TEXT_CHARACTERS", 1)
    before = [each | first.get(n, {}) for n, each in enumerate(archive(150))]
    after = rss(each | then.get(n, {}) for n, each in enumerate(before))
    made, _ = read(None, rss(before), NOW)
    skimmed, whole = (read(made, after, NOW, skim=skim)[0].stored.listing for skim in (True, False))
    assert skimmed == whole != made.stored.listing


@pytest.mark.parametrize("order", [list, reversed], ids=["newest first", "oldest first"])
def test_only_what_is_new_or_changed_is_read_again_and_an_edition_unpacks_only_its_time(order):
    entries = archive(150)
    first, _ = read(None, rss(order(entries)), NOW)
    entries[90]["title"] = "RETRACTED: Story 91"
    second, passed_over = read(first, rss(order([entry(0, NOW), *entries[:-1]])), NOW)
    assert passed_over == 150 - shelf.RHYTHM_DATES - 2
    assert "RETRACTED: Story 91" in [item.title for item in second.stored.listing.items]
    assert [each.item.title for each in second.stored.departed] == ["Story 150"]
    unpacked = {item.title for item in second.stored.listed_since(NOW - timedelta(30))}
    assert unpacked - {"Story 149"} == {f"Story {n}" for n in range(31)}


def test_a_feed_that_loses_its_newest_items_is_judged_by_those_on_the_shelf():
    first, _ = read(None, rss(archive(150)), NOW)
    fresh = [entry(f"new-{n}", NOW + timedelta(hours=n)) for n in range(20)]
    second, passed_over = read(first, rss([*fresh, *archive(150)[20:]]), NOW + timedelta(1))
    assert (passed_over, second.record.rolled_over) == (130, None)
    third, _ = read(first, rss(archive(150)[20:]), NOW)
    assert third.record.newest_item == NOW - timedelta(21)


def test_a_copy_that_fits_only_without_its_shelf_is_kept_whole(monkeypatch):
    made, _ = read(None, rss(archive(150)), NOW)
    monkeypatch.setattr(memory, "MAX_COPY_BYTES", len(memory.prepare(made).listing) - 1)
    kept = Copy.model_validate_json(zlib.decompress(memory.prepare(made).listing))
    assert (kept.shelf, kept.listing) == (None, made.stored.listing)


def test_a_copy_from_before_there_were_shelves_opens():
    item = {"url": f"{SITE}/1", "title": "Quay", "source": SOURCE.url, "publisher": "News"}
    copy = Copy.model_validate({"listing": {"items": [item]}, "read_at": NOW, "settings": ""})
    assert [each.title for each in copy.known_items] == ["Quay"]
