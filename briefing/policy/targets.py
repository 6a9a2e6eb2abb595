"""Where a domain's editions go."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationInfo

from briefing.phrases import Phrase
from briefing.policy.fields import Section, TargetId, Timeout


class TargetSettings(Section):
    """A target as it is stored. Its kind's own keys are kept unread, so that it loads without that kind installed."""

    model_config = ConfigDict(extra="allow")

    id: TargetId
    kind: str
    guarantee: Literal["plain", "keyed", "fenced"]
    timeout_seconds: Timeout = 10


TargetKinds = Mapping[str, type[TargetSettings]]


def check_target(given: Any, kinds: TargetKinds) -> TargetSettings:
    """Validates a target's keys by the class of its kind. Raises ValueError."""
    if not isinstance(given, dict):
        raise ValueError(Phrase("should be a section of keys and values"))
    kind, installed = given.get("kind"), ", ".join(sorted(kinds))
    if not isinstance(kind, str):
        raise ValueError(Phrase("needs a kind: one of {installed}", installed))
    if kind not in kinds:
        raise ValueError(Phrase("the kind {kind!r} is not installed. These are: {installed}", kind, installed))
    return kinds[kind].model_validate(given)


def _completed_by_its_kind(given: Any, info: ValidationInfo) -> Any:
    """Only a policy file comes with the installed kinds as its context. A stored policy is already complete."""
    return given if info.context is None else check_target(given, info.context).model_dump(mode="json")


def _distinct_ids(targets: tuple[TargetSettings, ...]) -> tuple[TargetSettings, ...]:
    for name, count in Counter(target.id for target in targets).items():
        if count > 1:
            raise ValueError(Phrase("the id {name!r} is used twice", name))
    return targets


_Target = Annotated[TargetSettings, BeforeValidator(_completed_by_its_kind)]
Targets = Annotated[tuple[_Target, ...], Field(min_length=1, max_length=50), AfterValidator(_distinct_ids)]
THE_SITE = TargetSettings.model_validate({"id": "site", "kind": "folder", "guarantee": "fenced", "path": "site"})
