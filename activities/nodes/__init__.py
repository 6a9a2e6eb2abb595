"""The code of each node, by the name that the graph gives it."""

from activities.late_imports import imported
from activities.node import Node, NodeCode, Report


def _in(module: str, name: str, version: int = 1) -> tuple[str, NodeCode]:
    async def run(node: Node) -> Report:
        report: Report = await getattr(await imported(f"{__name__}.{module}"), name)(node)
        return report

    return name, NodeCode(run, version)


NODES = dict(
    [
        _in("starting", "run_init"),
        _in("starting", "load_domain_policy"),
        _in("gathering", "discover_candidates"),
        _in("fetching", "resolve_sources", version=2),
        _in("extracting", "extract_evidence", version=3),
        _in("choosing", "normalize_events", version=2),
        _in("choosing", "dedupe_and_link", version=2),
        _in("choosing", "domain_gate", version=2),
        _in("choosing", "rank_candidates", version=2),
        _in("writing", "compose_topics", version=3),
        _in("packaging", "package_output", version=3),
        _in("releasing", "review_gate", version=3),
        _in("releasing", "publish"),
        _in("releasing", "finalize_run", version=2),
    ]
)
