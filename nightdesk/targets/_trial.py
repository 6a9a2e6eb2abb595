"""What the conformance suite works with: the receiving side as its author describes it, and editions to send."""

import asyncio
import datetime
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from activities.targets import open_target
from activities.targets.base import Delivery, Receipt, Target
from briefing.edition import Briefing, Citation, Parcel, Sentence, Topic
from briefing.failure import BadInput
from briefing.policy.file import parse_target
from store.target_kinds import installed_kinds
from store.workspace import Workspace

Reader = Callable[[], Sequence[str]]
Language = Literal["html", "markdown", "mentions", "templates"]

DOMAIN = "harbour"
DAY = datetime.date(2026, 3, 14)


@dataclass(frozen=True, kw_only=True)
class Receiver:
    """The far side of a target, empty for each test. The suite believes it, and never the target."""

    settings: Mapping[str, Any]
    """The target as a policy would give it, without an id."""
    unreachable: Mapping[str, Any]
    """Keys to change so that the target certainly cannot be reached."""
    read: Reader
    """The text of every message that it has taken or every file that it holds, in a steady order."""
    interprets: Mapping[Language, Reader] = field(default_factory=dict)
    """For each language that it acts on, the texts that it reads in that language."""
    lose_replies: Callable[[], object] | None = None
    """Makes it go on taking what it is sent, and stop answering."""
    secrets: Sequence[str] = ()


def edition(*texts: str, version: int = 1, days_later: int = 0, url: str = "https://gazette.example/a") -> Parcel:
    """One topic for each text. Without any, it is a withdrawal."""
    date = DAY + datetime.timedelta(days_later)
    topics = tuple(
        Topic(
            id=f"t{number}",
            title=text,
            language="en",
            urls=(url,),
            sources=(Citation(url=url, title=text, publisher=text[:200]),),
            sentences=(Sentence(text=text, quote=text, url=url),),
        )
        for number, text in enumerate(texts)
    )
    briefing = Briefing(
        domain=DOMAIN, date=date, name="Harbour Daily", about=None, language="en", site_url=None, topics=topics
    )
    digest = hashlib.sha256(briefing.model_dump_json().encode()).hexdigest()
    return Parcel(
        key=hashlib.sha256(f"{version}:{digest}".encode()).hexdigest(),
        kind="published" if topics else "withdrawn",
        version=version,
        digest=digest,
        authorised_at=datetime.datetime.combine(date, datetime.time(9, version), datetime.UTC),
        corrected=version > 1 and bool(topics),
        briefing=briefing,
    )


class Trial:
    """Drives a target as the worker does: found by its kind, from stored settings, and opened anew for each use."""

    def __init__(self, receiver: Receiver, home: Path) -> None:
        self.receiver = receiver
        self._workspace = Workspace(home=home)
        self.guarantee: str = self.stored()["guarantee"]
        self.shown: list[str] = []
        """Everything from the target that would be stored, or shown to a person."""

    def stored(self, *, reachable: bool = True) -> dict[str, Any]:
        given = {"id": "trial", **self.receiver.settings, **({} if reachable else self.receiver.unreachable)}
        return parse_target(given, installed_kinds()).model_dump(mode="json")

    def open(self, *, reachable: bool = True) -> Target:
        return open_target(self.stored(reachable=reachable), self._workspace, DOMAIN)

    def send(self, *parcels: Parcel, reachable: bool = True) -> list[Delivery]:
        """All at once. Each comes to its last part's answer, or to the first that is not a receipt."""

        async def race() -> list[Delivery]:
            return await asyncio.gather(*(self._send(parcel, reachable) for parcel in parcels))

        return asyncio.run(race())

    def deliver(self, *parcels: Parcel) -> None:
        for parcel in parcels:
            (answer,) = self.send(parcel)
            assert isinstance(answer, Receipt), f"version {parcel.version} got {answer}"

    def finds(self, parcel: Parcel, *, reachable: bool = True) -> bool:
        return asyncio.run(self.open(reachable=reachable).look_up(parcel))

    def holdings(self, *, reachable: bool = True) -> Sequence[Parcel] | None:
        return asyncio.run(self.open(reachable=reachable).holdings())

    def check(self, *, reachable: bool = True) -> None:
        try:
            self.shown.append(asyncio.run(self.open(reachable=reachable).check()))
        except BadInput as error:
            self.shown.append(str(error))
            if reachable:
                raise AssertionError(f"the check of a target that works failed: {error}") from None

    def read(self) -> list[str]:
        return list(self.receiver.read())

    def count(self, word: str) -> int:
        return sum(word in text for text in self.read())

    async def _send(self, parcel: Parcel, reachable: bool) -> Delivery:
        for part in self.open(reachable=reachable).parts(parcel):
            answer = await self.open(reachable=reachable).send(parcel, part)
            self.shown += [part, answer.detail]
            if not isinstance(answer, Receipt):
                break
        return answer
