"""One WordPress post for each edition, through the REST API.

WordPress renames a slug that is taken, and updates a post by its id alone. Nothing can be made conditional, so the
guarantee is `plain`. Within that, each request is shaped to do as little harm as it can by landing twice or late:

    create      makes only a draft. Senders agree on the oldest, and delete the others
    publish     carries no text, so a late one shows whatever the post says by then
    rewrite     carries no status, so a late one cannot bring back a withdrawn post
    withdraw    puts the notice in place of the text, and makes the post a draft again

What is left is a late rewrite or withdrawal on top of a newer version, and two updates in the same instant, since
WordPress saves each as the whole row. So the ledger holds a newer version back until a doubt is resolved.

A draft of Nightdesk's has no slug. That tells it from a post that a person has unpublished, which keeps its slug.
"""

import base64
import datetime
import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from html import escape
from typing import Any, TypeVar

from pydantic import AliasPath, BaseModel, Field, NaiveDatetime, TypeAdapter, ValidationError

from activities.targets.base import NoAnswer, NotDelivered, Place, Receipt
from activities.targets.blog.markers import Marker, digest_of, retagged
from activities.targets.blog.posts import name_of, post_of, slug_of
from activities.targets.blog.session import NOT_THE_API, BlogSession, Halt
from activities.targets.blog.settings import WordPress
from activities.targets.blog.target import EDITED, HIDDEN, RENAMED, UNMARKED, BlogTarget
from activities.targets.blog.wordpress_text import block_of, literal
from briefing.edition import Parcel
from briefing.failure import BadInput
from briefing.phrases import Phrase

Shape = TypeVar("Shape")

_RIGHTS = ("edit_posts", "publish_posts", "edit_published_posts", "delete_posts")
# Without the rendered forms, for which WordPress would run every filter and shortcode.
_FIELDS = "id,status,slug,modified,tags,title.raw,content.raw,excerpt.raw"


class _Stored(BaseModel):
    """A post as the blog has it."""

    id: int
    status: str
    slug: str
    modified: NaiveDatetime
    """By the blog's clock, in its zone."""
    tags: list[int] = []
    title: str = Field(validation_alias=AliasPath("title", "raw"))
    content: str = Field(validation_alias=AliasPath("content", "raw"))
    excerpt: str = Field("", validation_alias=AliasPath("excerpt", "raw"))

    @cached_property
    def marker(self) -> Marker | None:
        return Marker.within(self.content)

    @property
    def digest(self) -> str:
        return digest_of(self.title, self.content, self.excerpt)

    @property
    def public(self) -> bool:
        return self.status == "publish"

    @property
    def waiting(self) -> bool:
        return self.status == "draft" and not self.slug

    def holds(self, parcel: Parcel) -> bool:
        return self.marker is not None and self.marker.key == parcel.key

    def change(self, slug: str) -> str | None:
        """What a person has done to it, if anything."""
        if not self.marker:
            return UNMARKED
        if self.marker.content != self.digest:
            return EDITED
        if not self.public:
            return None if self.waiting else HIDDEN
        return None if re.fullmatch(rf"{re.escape(slug)}(-\d+)?", self.slug) else RENAMED


class _Shown(BaseModel):
    id: int
    content: str = Field(validation_alias=AliasPath("content", "rendered"))


class _Tag(BaseModel):
    id: int
    slug: str
    name: str


class _User(BaseModel):
    capabilities: dict[str, Any]


class WordPressTarget(BlogTarget):
    def __init__(self, settings: WordPress, place: Place, password: str) -> None:
        super().__init__(settings, place)
        self._login = base64.b64encode(f"{settings.user}:{password}".encode(errors="surrogateescape")).decode()

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Basic {self._login}"}

    async def put(self, session: BlogSession, parcel: Parcel, part: str) -> Receipt:
        posts = await self._find(session, parcel)
        if all(each.waiting for each in posts):
            await self._stop_if_anothers(session, parcel)
        if not posts:
            self.stop_if_lost(parcel)
            # For a withdrawal too: its draft stops an older send that has yet to make one.
            made = await self._write(session, None, await self._text(session, parcel, None) | {"status": "draft"})
            posts = await self._find(session, parcel) or [made]
        post, *others = posts
        self.stop_if_overtaken(parcel, post.marker)
        slug = slug_of(parcel, self.language)
        # Never an older one, so two senders that saw different lists cannot delete each other's.
        spare = [each for each in others if each.id > post.id and each.waiting and not each.change(slug)]
        if parcel.kind == "withdrawn":
            done = [await self._take_down(session, parcel, each) for each in posts if each not in spare]
        else:
            done = [await self._put_up(session, parcel, post)]
        with suppress(Halt):  # The next send tries again.
            for each in spare:
                await _call(session, object, f"posts/{each.id}", {}, harmless=True, _method="DELETE", force="true")
        return done[0]

    async def shows(self, session: BlogSession, parcel: Parcel) -> bool:
        if not (posts := await self._find(session, parcel)):
            return False
        if parcel.kind == "published":
            return posts[0].holds(parcel) and posts[0].public
        kept = posts[0].change(slug_of(parcel, self.language)) is not None
        return (kept or posts[0].holds(parcel)) and all(each.status in ("draft", "trash") for each in posts)

    async def rights(self, session: BlogSession) -> str:
        try:
            user = await _call(session, _User, "users/me", _fields="capabilities")
        except Halt as halt:
            if halt.status != 401:
                raise
            raise BadInput(
                "WordPress did not accept the login. It takes an application password, not the account's own, and "
                "only if the web server passes on the Authorization header"
            ) from None
        if missing := [right for right in _RIGHTS if not user.capabilities.get(right)]:
            raise BadInput(f"the account lacks {', '.join(missing)}: give it the role of Author or Editor")
        await _list(session, search="nightdesk", per_page=1)
        return "the login works, and may publish, correct and withdraw posts. Nothing was posted"

    async def _find(self, session: BlogSession, parcel: Parcel) -> list[_Stored]:
        """The edition's posts, first the one to use: the oldest that has been published, or else the oldest."""
        name, slug = name_of(parcel, self.language), slug_of(parcel, self.language)
        found = [each for each in await _list(session, search=name) if each.marker and each.marker.name == name]
        if all(each.waiting for each in found):
            # A person may have removed the marker, or a plugin may have taken over the search.
            named = await _list(session, slug=f"{slug},{slug}__trashed")
            found += [each for each in named if not each.marker or each.marker.name == name]
        return sorted({each.id: each for each in found}.values(), key=lambda each: (each.waiting, each.id))

    async def _stop_if_anothers(self, session: BlogSession, parcel: Parcel) -> None:
        """A post that has been given to another author is left out of what an Author may edit, but not of view."""
        name = name_of(parcel, self.language)
        query = {"search": name, "context": "view", "_fields": "id,content.rendered"}
        for post in await _call(session, list[_Shown], "posts", None, False, **query):
            marker = Marker.within(post.content)
            # Asked again, since another sender may just have published it.
            if (
                marker
                and marker.name == name
                and post.id not in [each.id for each in await self._find(session, parcel)]
            ):
                detail = Phrase("post {id} now has another author, and this account may not edit it", post.id)
                raise Halt(NotDelivered(detail, lasting="permanent"))

    async def _put_up(self, session: BlogSession, parcel: Parcel, post: _Stored) -> Receipt:
        slug = slug_of(parcel, self.language)
        if not (post.holds(parcel) and post.public):
            if change := post.change(slug):
                self.stop_unless_allowed(Phrase("{change} (post {id})", change, post.id), post.model_dump_json())
            if change or not post.holds(parcel):
                renamed = {"slug": slug} if change and post.public else {}
                post = await self._write(session, post, await self._text(session, parcel, post) | renamed)
        if not post.public:
            # A time that the blog's clock has not reached would schedule the post.
            date = min(post.modified, datetime.datetime.combine(parcel.briefing.date, datetime.time(23, 59, 59)))
            post = await self._write(session, post, {"status": "publish", "slug": slug, "date": date.isoformat()})
        if not (post.public and post.holds(parcel)):
            raise Halt(NoAnswer(Phrase("WordPress did not keep post {id} as it was sent: look at it there", post.id)))
        return Receipt(Phrase("published as post {id}", post.id))

    async def _take_down(self, session: BlogSession, parcel: Parcel, post: _Stored) -> Receipt:
        change = post.change(slug_of(parcel, self.language))
        if change and post.status not in ("draft", "trash"):
            post = await self._write(session, post, {"status": "draft"})
        elif not change and not (post.holds(parcel) and post.waiting):
            notice = await self._text(session, parcel, post)
            post = await self._write(session, post, notice | {"status": "draft", "slug": ""})
        if post.status not in ("draft", "trash"):
            raise Halt(NoAnswer(Phrase("WordPress did not keep post {id} as it was sent: look at it there", post.id)))
        if change:
            return Receipt(Phrase("post {id} is out of public view, and keeps what a person changed", post.id))
        return Receipt(Phrase("post {id} is out of public view", post.id))

    async def _text(self, session: BlogSession, parcel: Parcel, present: _Stored | None) -> dict[str, Any]:
        post = post_of(parcel, self.place.templates, self.language)
        title, excerpt = literal(post.title), literal(post.excerpt)
        had, marker = (list(map(str, present.tags)), present.marker) if present else ([], None)
        tags, ours = retagged(had, marker, list(map(str, await _tag_ids(session, post.tags))))
        digest = digest_of(title, block_of(post.html, ""), excerpt)
        content = block_of(post.html, Marker.of(parcel, name_of(parcel, self.language), digest, ours))
        return {"title": title, "content": content, "excerpt": excerpt, "tags": list(map(int, tags))}

    async def _write(self, session: BlogSession, post: _Stored | None, fields: dict[str, Any]) -> _Stored:
        route = f"posts/{post.id}" if post else "posts"
        saved = await _call(session, _Stored, route, fields, harmless=post is None, _fields=_FIELDS)
        if "content" in fields and (marker := saved.marker) and marker.content != saved.digest:
            # kses or a plugin changed it as it was saved, which must not pass for a person's edit next time.
            content = saved.content.replace(str(marker), str(replace(marker, content=saved.digest)))
            try:
                return await _call(session, _Stored, f"posts/{saved.id}", {"content": content}, _fields=_FIELDS)
            except Halt as halt:
                raise Halt(NoAnswer(halt.delivery.detail) if saved.public else halt.delivery) from None
        return saved


async def _list(session: BlogSession, per_page: int = 100, **query: str) -> list[_Stored]:
    fixed = {"status": "any,trash", "orderby": "id", "order": "asc", "_fields": _FIELDS}
    try:
        return await _call(session, list[_Stored], "posts", None, False, per_page=per_page, **fixed, **query)
    except Halt as halt:
        if halt.status == 400:  # It takes a wrong password for none, and then objects to the statuses.
            halt.delivery = replace(halt.delivery, detail=Phrase("{detail}: check the login", halt.delivery.detail))
        raise


async def _tag_ids(session: BlogSession, tags: dict[str, str]) -> list[int]:
    """Of those that the blog has by slug or by name, or lets the account make."""
    if not tags:
        return []
    try:
        known = await _call(session, list[_Tag], "tags", slug=",".join(tags), per_page=100, context="view")
    except Halt as halt:
        if halt.status in (403, 404):
            return []
        raise
    ids = {each.slug: each.id for each in known}
    for slug in (each for each in tags if each not in ids):
        tag = {"name": escape(tags[slug], quote=False), "slug": slug}
        alike = await _call(session, list[_Tag], "tags", search=tag["name"], per_page=100, context="view")
        if same := [each.id for each in alike if each.name.casefold() == tag["name"].casefold()]:
            ids[slug] = same[0]
            continue
        match await session.ask("POST", "/", _query("tags"), tag, harmless=True, expected=(400, 403)):
            case {"id": int(number)} | {"code": "term_exists", "data": {"term_id": int(number)}}:
                ids[slug] = number
    return sorted(set(ids.values()))


async def _call(
    session: BlogSession, shape: type[Shape], route: str, body: object = None, harmless: bool = False, **query: object
) -> Shape:
    answer = await session.ask("GET" if body is None else "POST", "/", _query(route) | query, body, harmless=harmless)
    try:
        return TypeAdapter[Shape](shape).validate_python(answer)
    except ValidationError:
        raise Halt(NotDelivered(NOT_THE_API) if body is None or harmless else NoAnswer(NOT_THE_API)) from None


def _query(route: str) -> dict[str, object]:
    # Unlike /wp-json/, this works whether or not the blog has pretty permalinks.
    return {"rest_route": f"/wp/v2/{route}", "context": "edit"}
