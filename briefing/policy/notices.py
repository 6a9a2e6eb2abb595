"""Who is told, and when."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from briefing.phrases import Phrase, joined
from briefing.policy.fields import Language, Number, Section, VariableName, web_address

NoticeKind = Literal[
    "review_waiting",
    "review_reminder",
    "review_escalated",
    "review_expired",
    "edition_failed",
    "edition_missed",
    "nothing_new",
    "effect_unknown",
    "delivery_failed",
    "delivery_late",
    "source_dead",
    "article_changed",
]
_ESCALATED = ("review_escalated", "review_expired")


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str | dict) else given


def _unrepeated_address(url: str) -> str:
    try:
        return web_address(url)
    except ValueError:
        raise ValueError(Phrase("should be an http:// or https:// address with no spaces")) from None


HeartbeatAddress = Annotated[str, AfterValidator(_unrepeated_address)]


class NoticeAddress(Section):
    url_env: VariableName
    only: Annotated[tuple[NoticeKind, ...], BeforeValidator(_listed)] = ()

    @model_validator(mode="before")
    @classmethod
    def _is_a_variable(cls, given: Any) -> Any:
        given = {"url_env": given} if isinstance(given, str) else given
        if isinstance(given, dict) and ("url" in given or "://" in str(given.get("url_env"))):
            raise ValueError(
                Phrase(
                    "an address may hold a password or a token, and a policy is stored with every run: put the "
                    "address in an environment variable, and give the variable's name as url_env"
                )
            )
        return given


_Addresses = Annotated[tuple[NoticeAddress, ...], Field(max_length=20), BeforeValidator(_listed)]
_Hours = Annotated[Number, Field(ge=0, le=24 * 365)]


class Notify(Section):
    """Zero hours turn a notice off."""

    to: _Addresses = ()
    escalate_to: _Addresses = ()
    remind_hours: _Hours = 4
    escalate_hours: _Hours = 24
    dead_source_hours: _Hours = 72
    language: Language | None = None

    @model_validator(mode="after")
    def _escalation_has_its_own_notices(self) -> Self:
        if any(set(each.only).difference(_ESCALATED) for each in self.escalate_to):
            raise ValueError(
                Phrase("escalate_to is sent only {listed}: for others, list it under `to`", joined(" and ", _ESCALATED))
            )
        return self

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(each.url_env for each in (*self.to, *self.escalate_to)))

    def audience(self, kind: str) -> list[str]:
        """The variables of the addresses that are sent this kind. `to` gets an escalation only by asking for it."""
        usual = [each for each in self.to if each.only or kind != "review_escalated"]
        addresses = [*usual, *(self.escalate_to if kind in _ESCALATED else ())]
        return list(dict.fromkeys(each.url_env for each in addresses if kind in each.only or not each.only))
