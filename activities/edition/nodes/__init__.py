"""The code of each node, by the name that the graph gives it."""

from activities.edition.node import Node, NodeCode, NodeReport
from activities.late_imports import imported


def _in(module: str, name: str, version: int = 1) -> tuple[str, NodeCode]:
    async def run(node: Node) -> NodeReport:
        report: NodeReport = await getattr(await imported(f"{__name__}.{module}"), name)(node)
        return report

    return name, NodeCode(run, version)


NODES = dict(
    [
        _in("manifest", "run_init"),
        _in("manifest", "load_domain_policy"),
        _in("candidates", "discover_candidates"),
        _in("pages", "resolve_sources", version=2),
        _in("articles", "extract_evidence", version=3),
        _in("events", "normalize_events", version=2),
        _in("events", "dedupe_and_link", version=3),
        _in("events", "domain_gate", version=2),
        _in("events", "rank_candidates", version=2),
        _in("topics", "compose_topics", version=4),
        _in("briefing", "package_output", version=4),
        _in("review", "review_gate", version=3),
        _in("review", "publish"),
        _in("review", "finalize_run", version=2),
    ]
)
