"""One Ghost post for each edition, through the Admin API.

Ghost refuses an edit that names a stale `updated_at`, in the transaction that would write it. That makes a fence:

    create      makes only an empty draft, under a slug that is kept for it. Ghost renames any other, so senders
                agree on the one that has the slug, and delete the rest
    write       is one guarded edit, with the text, the status and the marker of its version. Ghost skips the guard
                for some fields, but never when the marker changes
    wait        `updated_at` counts whole seconds, so an edit within the second of the last would leave it as it was.
                Each sender lets a second pass between first seeing a value and writing on it
    withdraw    writes the notice, as a draft. Whoever has seen the post can work out a draft's preview address

Only the write that takes an empty draft to the public asks for a mailing, and Ghost keeps one mailing for each post.
"""

import asyncio
import base64
import datetime
import hmac
import json
import re
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from pydantic import AliasPath, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from activities.targets.base import NoAnswer, NotDelivered, Place, Receipt
from activities.targets.blog.ghost_settings import Ghost
from activities.targets.blog.ghost_text import digest_of_post, document_of, literal, tag_name, with_visibility_of
from activities.targets.blog.markers import Marker, digest_of, retagged
from activities.targets.blog.posts import name_of, post_of, slug_of
from activities.targets.blog.session import NOT_THE_API, BlogSession, Halt
from activities.targets.blog.target import EDITED, HIDDEN, UNMARKED, BlogTarget
from briefing.edition import Parcel
from briefing.failure import BadInput
from briefing.phrases import Phrase

Shape = TypeVar("Shape")

MAILED_WITHIN = datetime.timedelta(hours=24)
"""Of its approval."""
OLDEST_MAILED = datetime.timedelta(days=2)
"""By the edition's date, which may be another zone's. Anything older is an archive that is being filled."""

_API = "/ghost/api/admin"
_TICK_SECONDS = 1.05
_TOKEN_SECONDS = 300
_WHOLE = {"formats": "lexical", "include": "tags,email"}
_MAY_PUBLISH = {"Owner", "Administrator", "Super Editor", "Editor"}
# What a person can add to a post beside its text. A draft's preview shows these too.
_TRIMMINGS = (
    *("custom_excerpt", "email_subject", "feature_image", "feature_image_alt", "feature_image_caption"),
    *("meta_title", "meta_description", "og_title", "og_description", "og_image"),
    *("twitter_title", "twitter_description", "twitter_image"),
)
_MAILING_FAILED = Phrase("Ghost could not mail the post before, and would try again if it were published")


class _Named(BaseModel):
    id: str = Field(pattern=r"^\w+$")
    slug: str


class _Stored(_Named):
    """A post as the blog has it."""

    model_config = ConfigDict(extra="allow")

    status: str
    title: str
    url: str
    lexical: str | None
    codeinjection_foot: str | None
    """Has the marker, which there outlasts any edit of the text."""
    created_at: str
    updated_at: str
    tags: list[_Named]
    mailing: str | None = Field(None, validation_alias=AliasPath("email", "status"))

    @cached_property
    def marker(self) -> Marker | None:
        return Marker.within(self.codeinjection_foot or "")

    @cached_property
    def digest(self) -> str:
        return digest_of_post(self.title, self.lexical, self.url)

    @property
    def trimmings(self) -> dict[str, object]:
        return {name: value for name in _TRIMMINGS if (value := getattr(self, name, None))}

    @property
    def empty(self) -> bool:
        blank = self.digest == digest_of_post(self.title, None, self.url)
        return blank and self.status == "draft" and not self.marker

    @property
    def change(self) -> str | None:
        """What a person has done that a write would undo. Their slug, tags and trimmings are left as they are."""
        if not self.marker:
            return None if self.empty else UNMARKED
        if self.marker.content != self.digest:
            return EDITED
        if self.status != _status_for(self.marker.kind):
            return HIDDEN if self.marker.kind == "published" else EDITED
        return None

    def holds(self, parcel: Parcel) -> bool:
        return self.marker is not None and self.marker.key == parcel.key and self.status == _status_for(parcel.kind)


class _Role(BaseModel):
    name: str


class _User(BaseModel):
    roles: list[_Role]


class GhostTarget(BlogTarget):
    def __init__(self, settings: Ghost, place: Place, key_id: str, secret: bytes) -> None:
        super().__init__(settings, place)
        self._key_id, self._secret, self._newsletter = key_id, secret, settings.newsletter

    def headers(self) -> dict[str, str]:
        now = int(time.time())
        head = {"alg": "HS256", "typ": "JWT", "kid": self._key_id}
        claims = {"iat": now, "exp": now + _TOKEN_SECONDS, "aud": "/admin/"}
        signed = ".".join(_base64(json.dumps(each).encode()) for each in (head, claims))
        return {"Authorization": f"Ghost {signed}.{_base64(hmac.digest(self._secret, signed.encode(), 'sha256'))}"}

    async def put(self, session: BlogSession, parcel: Parcel, part: str) -> Receipt:
        text = post_of(parcel, self.place.templates, self.language)
        title, document = literal(text.title)[:255].strip(), document_of(text.html)
        seen = None
        while True:  # Until the session's deadline.
            post, spare = await self._find_or_create(session, parcel)
            self.stop_if_overtaken(parcel, post.marker)
            # A repeat is written only to redraw the post with new templates.
            if post.holds(parcel) and (post.change or post.digest == digest_of_post(title, document, post.url)):
                break
            if parcel.kind == "published":
                self._stop_unless_free(post)
            if seen != (post.id, post.updated_at):
                seen = post.id, post.updated_at
                await asyncio.sleep(_TICK_SECONDS)
            elif written := await self._write(session, parcel, post, title, document, text.tags):
                post = written
                break
        with suppress(Halt):  # The next send tries again.
            for each in spare:
                await session.ask("DELETE", f"{_API}/posts/{each.id}/", harmless=True)
        return self._receipt(parcel, post)

    async def shows(self, session: BlogSession, parcel: Parcel) -> bool:
        post, _ = await self._find(session, parcel)
        return post is not None and post.holds(parcel)

    async def rights(self, session: BlogSession) -> str:
        try:
            await _call(session, _Named, "posts", query={"limit": 1})
        except Halt as halt:
            if halt.status not in (400, 401):
                raise
            raise BadInput(
                "Ghost did not accept the key. It takes a custom integration's Admin API key, and only if the two "
                "machines' clocks agree to within five minutes"
            ) from None
        # An integration is no user, and has every right over posts.
        for user in await _call(session, _User, "users/me", query={"include": "roles"}, expected=(403, 404)):
            if not _MAY_PUBLISH & {role.name for role in user.roles}:
                raise BadInput("the staff token's user is not an Editor or above: use a custom integration's key")
        if not self._newsletter:
            return "the key works, and may publish, correct and withdraw posts. Nothing was posted"
        await self._stop_unless_it_can_mail(session)
        return f"the key works, and may publish posts and mail them as {self._newsletter}. Nothing was posted"

    async def _find(self, session: BlogSession, parcel: Parcel) -> tuple[_Stored | None, list[_Stored]]:
        """The edition's post, and the empty drafts that are not it. In one query, so that all are of one moment."""
        name, slug = name_of(parcel, self.language), slug_of(parcel, self.language)
        wanted = f"codeinjection_foot:~'{name}',slug:~^'{name}',slug:'{slug}'"
        query = _WHOLE | {"filter": wanted, "order": "created_at asc,id asc", "limit": "100"}
        found = await _call(session, _Stored, "posts", query=query)
        choices = [
            *(each for each in found if each.marker and each.marker.name == name),  # Any but the first is a copy.
            *(each for each in found if self.place.has_text and each.slug == slug and not each.marker),
            *(each for each in found if each.slug == name),
        ]
        post = next(iter(choices), None)
        return post, [each for each in found if each is not post and each.empty and each.slug.startswith(name)]

    async def _find_or_create(self, session: BlogSession, parcel: Parcel) -> tuple[_Stored, list[_Stored]]:
        post, spare = await self._find(session, parcel)
        if post is None or post.empty:
            self.stop_if_lost(parcel)
        if post is None:
            draft = {"title": slug_of(parcel, self.language), "slug": name_of(parcel, self.language)}
            await _call(session, _Named, "posts", "POST", draft)
            post, spare = await self._find(session, parcel)
        if post is None:
            detail = Phrase("Ghost does not list the draft that it has just made: check for a cache in front of it")
            raise Halt(NotDelivered(detail))
        return post, spare

    def _stop_unless_free(self, post: _Stored) -> None:
        retried = post.mailing == "failed" and post.status != "published"
        if change := post.change or (_MAILING_FAILED if retried else None):
            said = Phrase("{change} (post {id})", change, post.id)
            self.stop_unless_allowed(said, post.id, post.updated_at, post.status, post.digest)

    async def _write(
        self, session: BlogSession, parcel: Parcel, post: _Stored, title: str, document: str, tags: dict[str, str]
    ) -> _Stored | None:
        """None if another's edit came first."""
        tag_ids, ours = retagged([each.id for each in post.tags], post.marker, await _tag_ids(session, tags))
        marker = Marker.of(parcel, name_of(parcel, self.language), digest_of_post(title, document, post.url), ours)
        footer = (post.codeinjection_foot or "").replace(str(post.marker or marker), "")
        fields: dict[str, object] = {
            "updated_at": post.updated_at,
            "title": title,
            "lexical": with_visibility_of(post.lexical, document),
            "codeinjection_foot": f"{marker}{footer}",
            "tags": [{"id": each} for each in tag_ids],
        }
        # Left out if it can be: unpublishing from Ghost's list of posts does not move `updated_at`.
        if parcel.kind == "withdrawn" or post.status != "published":
            fields |= {"status": _status_for(parcel.kind), "email_only": False}
        if post.empty:
            fields |= {"slug": slug_of(parcel, self.language), "published_at": _time_of(parcel).isoformat()}
        if parcel.kind == "withdrawn":
            await self._keep_their_work(session, parcel, post)
            fields |= dict.fromkeys(post.trimmings)
        query = dict(_WHOLE)
        if self._newsletter and post.empty and self._is_news(parcel):
            await self._stop_unless_it_can_mail(session)
            query["newsletter"] = self._newsletter
        try:
            saved = await _call(session, _Stored, f"posts/{post.id}", "PUT", fields, query, expected=(409,))
        except Halt as halt:
            # Ghost starts a mailing after it has saved the post, and can still refuse then.
            if halt.status == 403 and "newsletter" in query:
                raise Halt(NoAnswer(halt.delivery.detail)) from None
            raise
        if saved and not saved[0].holds(parcel):
            raise Halt(NoAnswer(Phrase("Ghost did not keep post {id} as it was sent: look at it there", post.id)))
        return next(iter(saved), None)

    def _is_news(self, parcel: Parcel) -> bool:
        """Whether members cannot have had the edition, from this post or from one that is gone."""
        first = parcel.kind == "published" and not (parcel.corrected or self.place.has_text or self.place.republished)
        now = datetime.datetime.now(datetime.UTC)
        return (
            first and now - parcel.authorised_at < MAILED_WITHIN and now.date() - parcel.briefing.date <= OLDEST_MAILED
        )

    async def _keep_their_work(self, session: BlogSession, parcel: Parcel, post: _Stored) -> None:
        """In a new draft, whose preview address no reader has."""
        if post.change not in (EDITED, UNMARKED) and not post.trimmings:
            return
        slug = f"{slug_of(parcel, self.language)}-edited-{digest_of(post.digest, repr(post.trimmings))[:8]}"
        if not await _call(session, _Named, "posts", query={"filter": f"slug:'{slug}'"}):
            copy = {"title": post.title, "slug": slug, "lexical": post.lexical, **post.trimmings}
            await _call(session, _Named, "posts", "POST", copy)

    async def _stop_unless_it_can_mail(self, session: BlogSession) -> None:
        """Ghost would publish the post all the same, and its one mailing would fail."""
        active = await _call(session, _Named, "newsletters", query={"filter": "status:active", "limit": 100})
        if self._newsletter not in (slugs := [each.slug for each in active]):
            detail = Phrase(
                "Ghost has no active newsletter {slug}. It has: {slugs}", self._newsletter, ", ".join(slugs)
            )
            raise Halt(NotDelivered(detail, lasting="permanent"))
        match await session.ask("GET", f"{_API}/config/"):
            case {"config": {"mailgunIsConfigured": True}}:
                return
        settings = await _call(session, dict[str, Any], "settings", query={"group": "email"})
        given = {each.get("key") for each in settings if each.get("value")}
        if not given >= {"mailgun_domain", "mailgun_api_key", "mailgun_base_url"}:
            detail = Phrase("Ghost cannot mail a newsletter until Mailgun is set up there")
            raise Halt(NotDelivered(detail, lasting="permanent"))

    def _receipt(self, parcel: Parcel, post: _Stored) -> Receipt:
        if parcel.kind == "withdrawn":
            return Receipt(Phrase("post {id} is out of public view", post.id))
        if not self._newsletter:
            return Receipt(Phrase("published as post {id}", post.id))
        if post.mailing in (None, "failed"):
            return Receipt(Phrase("published as post {id}, which Ghost has not mailed", post.id))
        return Receipt(Phrase("published as post {id}, which Ghost mails only once", post.id))


def _status_for(kind: str) -> str:
    return "published" if kind == "published" else "draft"


def _time_of(parcel: Parcel) -> datetime.datetime:
    """Its approval, unless that would put it among another day's posts in every zone."""
    noon = datetime.datetime.combine(parcel.briefing.date, datetime.time(12), datetime.UTC)
    late = parcel.authorised_at - noon > datetime.timedelta(hours=24)
    return (noon if late else parcel.authorised_at).replace(microsecond=0)


async def _tag_ids(session: BlogSession, tags: dict[str, str]) -> list[str]:
    """By id, since a name given with a post would rename the blog's tag."""
    ids = []
    for slug, name in tags.items():
        name = tag_name(name)
        quoted = re.sub(r"(['\"])", r"\\\1", name)
        made = (
            await _call(session, _Named, f"tags/slug/{slug}", expected=(404,))
            or await _call(session, _Named, "tags", query={"filter": f"name:'{quoted}'", "limit": 1}, expected=(400,))
            or await _call(session, _Named, "tags", "POST", {"name": name, "slug": slug}, expected=(422,))
        )
        ids += [each.id for each in made]
    return list(dict.fromkeys(ids))


async def _call(
    session: BlogSession,
    shape: type[Shape],
    path: str,
    method: str = "GET",
    fields: object = None,
    query: dict[str, Any] | None = None,
    expected: Collection[int] = (),
) -> list[Shape]:
    """Empty for a refusal that is `expected`. Only a PUT changes what readers see."""
    resource, harmless = path.partition("/")[0], method != "PUT"
    body = None if fields is None else {resource: [fields]}
    answer = await session.ask(method, f"{_API}/{path}/", query, body, harmless=harmless, expected=expected)
    with suppress(ValidationError, LookupError, TypeError):
        if expected and "errors" in answer:
            return []
        return TypeAdapter(list[shape]).validate_python(answer[resource])  # type: ignore[valid-type]
    raise Halt(NotDelivered(NOT_THE_API) if harmless else NoAnswer(NOT_THE_API))


def _base64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
