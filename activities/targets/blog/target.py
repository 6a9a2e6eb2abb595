"""What the blogs have in common: how a send ends, and when it has to leave a post alone."""

import hashlib
from abc import abstractmethod

from activities.targets.base import Delivery, NotDelivered, Place, Receipt, Target
from activities.targets.blog.markers import Marker
from activities.targets.blog.session import BlogSession, Halt
from activities.targets.blog.settings import Blog
from activities.targets.site.records import SiteError
from briefing.edition import Parcel
from briefing.failure import BadInput
from briefing.phrases import Phrase

EDITED = Phrase("a person has edited the post there")
RENAMED = Phrase("a person has changed the post's slug there")
HIDDEN = Phrase("a person has unpublished the post there, or moved it to the trash")
UNMARKED = Phrase("a post with this edition's slug is there, which a person has written or rewritten")
_GONE = Phrase("the post can no longer be found there, so a person has deleted it, or rewritten and renamed it")


class BlogTarget(Target):
    can_look_up = True

    def __init__(self, settings: Blog, place: Place) -> None:
        self.address, self.seconds, self.language = settings.address(), settings.timeout_seconds, settings.language
        self.place = place

    @abstractmethod
    def headers(self) -> dict[str, str]:
        """The login."""

    @abstractmethod
    async def put(self, session: BlogSession, parcel: Parcel, part: str) -> Receipt:
        """Raises Halt or SiteError."""

    @abstractmethod
    async def shows(self, session: BlogSession, parcel: Parcel) -> bool:
        """Whether the parcel has arrived. Raises Halt."""

    @abstractmethod
    async def rights(self, session: BlogSession) -> str:
        """What `doctor` says of a login that will do. Raises Halt or BadInput."""

    async def send(self, parcel: Parcel, part: str = "") -> Delivery:
        try:
            return await self.put(self._session(), parcel, part)
        except Halt as halt:
            return halt.delivery
        except SiteError as error:
            return NotDelivered(str(error))

    async def look_up(self, parcel: Parcel) -> bool:
        try:
            return await self.shows(self._session(), parcel)
        except Halt:
            return False

    async def check(self) -> str:
        try:
            return await self.rights(self._session())
        except Halt as halt:
            raise BadInput(halt.delivery.detail) from None

    def stop_if_overtaken(self, parcel: Parcel, marker: Marker | None) -> None:
        if marker and marker.key != parcel.key and marker.version >= parcel.version:
            detail = Phrase("the blog already has version {version}", marker.version)
            raise Halt(NotDelivered(detail, lasting="permanent"))

    def stop_unless_allowed(self, change: str, *state: object) -> None:
        """For a post that a person has changed. `state` is all that another change by them could alter."""
        conflict = hashlib.sha256(repr(state).encode()).hexdigest()[:20]
        if conflict != self.place.may_overwrite:
            detail = Phrase("{change}. Nothing was overwritten", change)
            raise Halt(NotDelivered(detail, lasting="permanent", conflict=conflict))

    def stop_if_lost(self, parcel: Parcel) -> None:
        """For when no post is found. If there was one, a new one could double it, and a withdrawal would miss it."""
        if self.place.has_text and parcel.kind == "withdrawn":
            detail = Phrase("{change}. See that readers cannot get it, and then give this up", _GONE)
            raise Halt(NotDelivered(detail, lasting="permanent"))
        if self.place.has_text:
            self.stop_unless_allowed(_GONE, parcel.key)

    def _session(self) -> BlogSession:
        return BlogSession(self.address, self.headers(), self.seconds)
