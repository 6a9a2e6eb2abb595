"""How domains, editions, runs and checkpoints are named."""

import re
from contextlib import suppress
from datetime import date

from briefing.failure import BadInput
from briefing.phrases import Phrase
from briefing.record import Record

# No domain id has a dot, so this cannot be a domain's schedule.
SWEEPER_SCHEDULE = "nightdesk.sweeper"

_DOMAIN = r"[a-z0-9][a-z0-9-]{0,62}"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_RUN = re.compile(rf"({_DOMAIN})-({_DATE})(?:\.([1-9][0-9]{{0,5}}))?")
_YEARS = range(1970, 3000)


class Edition(Record):
    """One domain on one local date. Its id also names its workflow and its `settle` scope."""

    domain: str
    day: date

    @property
    def id(self) -> str:
        return f"{self.domain}-{self.day}"

    def run_id(self, number: int) -> str:
        return f"{self.id}.{number}"


def checkpoint_id(thread_id: str, number: int) -> str:
    return f"{thread_id}/{number}"


def checkpoint_number(checkpoint: str) -> int:
    return int(checkpoint.rpartition("/")[2])


def schedule_id(domain: str) -> str:
    return f"nightdesk-{domain}"


def is_domain(text: str) -> bool:
    return re.fullmatch(_DOMAIN, text) is not None


def names_a_domain(text: str) -> bool:
    """A domain's id may itself end like a date, and is then taken for an edition's."""
    return is_domain(text) and not _RUN.fullmatch(text)


def parse_domain(text: str) -> str:
    if not is_domain(text):
        raise BadInput(
            Phrase(
                "{text!r} is not a domain id: use up to 63 lower-case letters, digits and hyphens, as in ai-rights",
                text,
            )
        )
    return text


def parse_date(text: str) -> date:
    with suppress(ValueError):
        if re.fullmatch(_DATE, text) and (day := date.fromisoformat(text)).year in _YEARS:
            return day
    first, last = _YEARS[0], _YEARS[-1]
    raise BadInput(
        Phrase(
            "{text!r} is not a date from {year} to {other}: write year-month-day, as in 2026-03-02", text, first, last
        )
    )


def begun_or_next(day: date, today: date) -> date:
    """A later date can have no news yet. Tomorrow is allowed, for an edition that is made the evening before."""
    if (day - today).days > 1:
        raise BadInput(Phrase("{day} is after tomorrow: it is {today} in the policy's timezone", day, today))
    return day


def parse_run(text: str) -> tuple[Edition, int | None]:
    """A run id, or an edition's id, which stands for its newest run."""
    if not (match := _RUN.fullmatch(text)):
        raise BadInput(Phrase("no such run: {text!r}. Give <domain>-<date>, as in ai-2026-03-02, or a run id", text))
    domain, day, number = match.groups()
    return Edition(domain=domain, day=parse_date(day)), int(number) if number else None


def edition_named(text: str) -> Edition:
    """From its own id, which is also its effects' scope, or from the id of one of its runs."""
    return parse_run(text)[0]
