"""`metrics`: prints the rates, cost and review time."""

from datetime import UTC, datetime, time, timedelta
from typing import Annotated

from typer import Option

from briefing.failure import BadInput
from briefing.ids import parse_date
from briefing.phrases import count
from nightdesk.cli import display
from nightdesk.cli.arguments import AnyDomain, Json, group
from nightdesk.cli.exits import DONE
from nightdesk.cli.lookup import known_domain
from store.database import system_clock
from store.reports.metrics import Metrics, Rate, measure, no_data
from store.schema import open_database
from store.workspace import Workspace

commands = group()

_USUAL_DAYS, _MOST_DAYS = 30, 3_660
_NO_DATA = "no data"


@commands.command()
async def metrics(
    domain: AnyDomain = None,
    since: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The first UTC date. By default, 30 days.")] = None,
    until: Annotated[str | None, Option(metavar="YYYY-MM-DD", help="The last UTC date. Today by default.")] = None,
    json: Json = False,
) -> int:
    """Print the five rates, cost and review time."""
    workspace, period = Workspace(), _period(since, until)
    domains = None if domain is None else [known_domain(workspace, domain)]
    found = no_data(*period) if workspace.is_unused else await open_database(workspace).read(measure, domains, *period)
    if json:
        display.as_json(found)
        return DONE
    display.say(f"{domain or 'All domains'}, {found.days[0].day} to {found.days[-1].day} (UTC)")
    for name, value in _rows(found).items():
        display.say(f"  {name:<20}{value}")
    return DONE


def _period(since: str | None, until: str | None) -> tuple[datetime, datetime]:
    last = system_clock().date() if until is None else parse_date(until)
    first = last - timedelta(_USUAL_DAYS - 1) if since is None else parse_date(since)
    if first > last:
        raise BadInput(f"--since {first} is after the period's last date, {last}")
    if (last - first).days >= _MOST_DAYS:
        raise BadInput(f"{first} to {last} is above the limit of {_MOST_DAYS:,} days")
    return datetime.combine(first, time(), UTC), datetime.combine(last + timedelta(1), time(), UTC)


def _rows(found: Metrics) -> dict[str, str]:
    outcomes = ("completed", "partial", "failed", "cancelled", "open")
    runs = {name: sum(getattr(day, name) for day in found.days) for name in outcomes}
    median = found.review_seconds_median
    return {
        "Runs": ", ".join(f"{number} {name}" for name, number in runs.items() if number) or _NO_DATA,
        "Completion": _rate(found.completion, "run"),
        "Human intervention": _rate(found.human_intervention, "run"),
        "Retry": _rate(found.retry, "node execution"),
        "Resume success": _rate(found.resume_success, "resume"),
        "Duplicate effect": _rate(found.duplicate_effect, "effect"),
        "Model cost": _cost(found),
        "Review time": _NO_DATA if median is None else f"{timedelta(seconds=round(median))} (median)",
    }


def _rate(rate: Rate, noun: str) -> str:
    return _NO_DATA if rate.rate is None else f"{rate.rate:.1%} ({rate.count} of {count(rate.of, noun)})"


def _cost(found: Metrics) -> str:
    if not found.model_calls:
        return "no model was called" if found.completion.of else _NO_DATA
    used = f"{found.tokens:,} tokens in {count(found.model_calls, 'call')}"
    if found.unpriced_calls == found.model_calls:
        return f"price unknown ({used})"
    unpriced = f", {found.unpriced_calls} of them at an unknown price" if found.unpriced_calls else ""
    return f"${found.usd:.4f} ({used}{unpriced})"
