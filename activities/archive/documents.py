"""The published posts of a feed or an export. Nothing here fetches."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from html import escape
from typing import Any
from zoneinfo import ZoneInfo

from activities.sources.dates import DateReader, parse_date
from activities.sources.feeds import Entry, read_feed
from activities.web.response import Response, inflated, refused
from activities.web.text import one_line, plain_text
from briefing.phrases import Phrase
from briefing.policy.passwords import without_passwords, without_passwords_of
from briefing.sources.identity import MANY_STORIES, same_site

MAX_FILE_BYTES = 128 * 2**20
MAX_POST_CHARACTERS = 200_000
"""Of markup. The rest of a post is not read."""

# An editor's own `[sic]` has no attribute, underscore or end tag.
_EMBED = re.compile(r'\[embed\b[^\[\]]{0,500}\]([^\["]{1,2000})\[/embed\]')
_SHORTCODE = re.compile(
    r"\[caption\b[^\[\]]{0,500}\][^\[]{0,2000}\[/caption\]"
    r"|\[(?:/[\w-]{1,50}|[a-z]{1,20}_[a-z_]{1,30}|[\w-]{1,50} [\w-]{1,50}=[^\[\]]{0,500})\]"
)
_COMMENT = re.compile(r"<!-- /?wp:[^>]{0,2000}-->")
_BLANK_LINE = re.compile(r"\n[ \t\r]{0,200}\n")


@dataclass(frozen=True)
class WrittenPost:
    title: str
    url: str
    published: datetime | None
    markup: str
    points_to: str | None = None
    """The page that a link blog's post is about."""


@dataclass
class ArchivePage:
    posts: list[WrittenPost] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    """By the reason."""
    warnings: list[str] = field(default_factory=list)
    next_page: str | None = None


def read_document(response: Response, zone: ZoneInfo) -> ArchivePage:
    if response.body.startswith(b"\x1f\x8b"):
        response = replace(response, body=inflated(response.body, MAX_FILE_BYTES))
    if response.body.startswith(b"PK\x03\x04"):
        raise refused(Phrase("this is a ZIP file: unpack it, and import each XML or JSON file"))
    text = response.text().lstrip()
    if (posts := _ghosts_posts(text)) is not None:
        return _from_ghost(posts)
    feed = read_feed(text, response.url)
    dates = DateReader((date for each in feed.entries for date in each.dates), zone, feed.language, response.fetched_at)
    document = ArchivePage(next_page=feed.next_page)
    for entry in feed.entries:
        if why := _why_not(entry):
            document.skipped[why] += 1
        else:
            post = _from_entry(entry, dates, feed.home)
            document.posts.append(
                replace(post, url=without_passwords(without_passwords_of(response.asked_for, post.url)))
            )
    # Some feeds give every post the address of the front page, which then says nothing of which post it is.
    uses = Counter(each.url for each in set(document.posts))
    document.posts = [replace(each, url="") if uses[each.url] >= MANY_STORIES else each for each in document.posts]
    document.warnings += dates.warnings()
    if feed.cut_short:
        document.warnings.append(Phrase("its XML is cut short, so items may be missing"))
    return document


def _why_not(entry: Entry) -> str | None:
    if (kind := entry.exported.get("wp:post_type", "post")) != "post":
        return _not_a_post(kind)
    if (status := entry.exported.get("wp:status", "publish")) != "publish":
        return _not_published(status)
    return Phrase("behind a password") if entry.exported.get("wp:post_password") else None


def _not_a_post(kind: str) -> str:
    return Phrase("not a post ({kind})", one_line(kind)[:30])


def _not_published(status: str) -> str:
    return Phrase("not published ({status})", one_line(status)[:30])


def _from_entry(entry: Entry, dates: DateReader, home: str | None) -> WrittenPost:
    markup = next(filter(str.strip, (*entry.contents, *entry.summaries)), "")[:MAX_POST_CHARACTERS]
    if entry.exported:  # WordPress stores a post without its paragraphs' tags, and with its shortcodes.
        markup = _EMBED.sub(r'<a href="\1"></a>', _COMMENT.sub("", markup))
        paragraphs = _BLANK_LINE.split(_SHORTCODE.sub("", markup))
        markup = "".join(f"<p>{each}</p>" for each in paragraphs)
    url, points_to = entry.url or "", entry.signs.external
    # A link blog gives the other site's page as the link, and its own as the id or as related.
    own = (each for each in (entry.signs.permalink, *entry.signs.related) if each and home and same_site(each, home))
    if url and home and not same_site(url, home):
        url, points_to = next(own, url), url
    return WrittenPost(
        title=next(filter(None, map(plain_text, entry.titles)), ""),
        url=url,
        published=dates.first([*entry.dates, entry.exported.get("wp:post_date", "")]),
        markup=markup,
        points_to=points_to,
    )


def _ghosts_posts(text: str) -> list[Any] | None:
    """None unless it is an export. Ghost also imports, and so other tools write, the same without `db` around it."""
    if not text.startswith("{"):
        return None
    try:
        whole = json.loads(text, strict=False)
    except (RecursionError, ValueError) as error:
        raise refused(Phrase("it starts like JSON, but cannot be read: {error}", error)) from None
    match whole:
        case {"db": [{"data": {"posts": list(posts)}}, *_]} | {"data": {"posts": list(posts)}} | {"posts": list(posts)}:
            return posts
        case {"items": list()}:
            return None
    raise refused(Phrase("this is JSON, but neither a JSON Feed nor an export of Ghost"))


def _from_ghost(posts: list[Any]) -> ArchivePage:
    document = ArchivePage()
    for post in posts:
        fields = post if isinstance(post, dict) else {}
        texts = {key: value for key, value in fields.items() if isinstance(value, str)}
        if (kind := "page" if fields.get("page") else texts.get("type", "post")) != "post":
            document.skipped[_not_a_post(kind)] += 1
        elif (status := texts.get("status", "draft")) not in ("published", "sent"):  # `sent` went out by mail alone.
            document.skipped[_not_published(status)] += 1
        else:
            markup = texts.get("html") or "".join(_paragraphs(texts.get("plaintext", "")))
            path = f"/{one_line(texts['slug'])[:200]}/" if texts.get("slug") else ""
            title, published = one_line(texts.get("title", "")), _ghosts_time(fields.get("published_at"))
            document.posts.append(WrittenPost(title, path, published, markup[:MAX_POST_CHARACTERS]))
    return document


def _paragraphs(text: str) -> Iterator[str]:
    return (f"<p>{escape(each)}</p>" for each in _BLANK_LINE.split(text))


def _ghosts_time(given: object) -> datetime | None:
    """Early versions count milliseconds."""
    if isinstance(given, int | float) and 0 < given < 1e13:
        return datetime.fromtimestamp(given / 1000, UTC)
    time = parse_date(given) if isinstance(given, str) else None
    return time if time and MINYEAR < time.year < MAXYEAR else None  # Another zone may have no such year.
