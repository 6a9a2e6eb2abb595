"""The code of each node, by the name that the graph gives it."""

from activities.node import NodeCode
from activities.nodes import choosing, gathering, releasing, starting, writing

NODES = {
    code.run.__name__: code
    for code in (
        NodeCode(starting.run_init),
        NodeCode(starting.load_domain_policy),
        NodeCode(gathering.discover_candidates),
        NodeCode(gathering.resolve_sources),
        NodeCode(gathering.extract_evidence),
        NodeCode(choosing.normalize_events),
        NodeCode(choosing.dedupe_and_link),
        NodeCode(choosing.domain_gate),
        NodeCode(choosing.rank_candidates),
        NodeCode(writing.compose_topics),
        NodeCode(writing.package_output),
        NodeCode(releasing.review_gate),
        NodeCode(releasing.publish),
        NodeCode(releasing.finalize_run),
    )
}
