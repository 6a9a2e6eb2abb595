"""The command that applies retention."""

from rich.filesize import decimal

from briefing.wording import count
from nightdesk import display
from nightdesk.cli import asking
from nightdesk.cli.exits import DONE
from nightdesk.cli.reading import existing_database, known_domain
from store.access import act_log
from store.upkeep import retention
from store.workspace import Workspace


async def prune(domain: str | None, days: int | None, dry_run: bool, json: bool) -> int:
    workspace = Workspace()
    domains = workspace.domain_folders() if domain is None else [known_domain(workspace, domain)]
    # Every policy is read before anything is deleted.
    limits = {each: days or workspace.read_policy(each).retention.page_days for each in domains}
    database, swept = existing_database(workspace, "database"), []
    for name, limit in limits.items():
        its = [] if isinstance(limit, str) else list(retention.prune(database, name, limit, dry_run=dry_run))
        swept += its
        if its and not dry_run and not isinstance(limit, str):
            await database.write(act_log.record, asking.actor(), "prune", name, _told(its, limit, dry_run))
        if not json:
            display.say(f"{name}: {'pages are kept forever' if isinstance(limit, str) else _told(its, limit, dry_run)}")
    if json:
        display.as_json({"dry_run": dry_run, "editions": swept})
    return DONE


def _told(swept: list[retention.Swept], days: int, dry_run: bool) -> str:
    if not swept:
        return f"nothing older than {count(days, 'day')} is left to prune"
    pages = f"{count(sum(each.pages for each in swept), 'page')} ({decimal(sum(each.bytes for each in swept))})"
    kept = f"{sum(each.kept for each in swept)} still needed"
    return f"{'would prune' if dry_run else 'pruned'} {pages} of {count(len(swept), 'edition')}, with {kept}"
