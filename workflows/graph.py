"""The fourteen nodes of an edition. Nodes work, and this table routes."""

from briefing.contract import Loop, NodeContract, Permission
from briefing.failure import RetryBudget

GRAPH_VERSION = "edition-1"

_READS_THE_WEB = RetryBudget(attempts=3)
_HOUR = 3600

_NODES = (
    NodeContract(
        name="run_init",
        writes=("reading", "edits"),
        permissions=(Permission.READ_STORE, Permission.WRITE_STORE),
        then="load_domain_policy",
    ),
    NodeContract(
        name="load_domain_policy",
        reads=("reading",),
        writes=("policy",),
        permissions=(Permission.READ_STORE, Permission.WRITE_STORE),
        then="discover_candidates",
    ),
    NodeContract(
        name="discover_candidates",
        reads=("reading", "policy"),
        writes=("sources", "horizon", "discovered"),
        permissions=(Permission.READ_WEB, Permission.READ_STORE, Permission.WRITE_STORE),
        retry=_READS_THE_WEB,
        timeout_seconds=_HOUR,
        then="resolve_sources",
    ),
    NodeContract(
        name="resolve_sources",
        reads=("reading", "policy", "horizon", "discovered"),
        writes=("candidates",),
        permissions=(Permission.READ_WEB, Permission.READ_STORE),
        retry=_READS_THE_WEB,
        timeout_seconds=_HOUR,
        then="extract_evidence",
    ),
    NodeContract(
        name="extract_evidence",
        reads=("candidates",),
        writes=("evidence",),
        timeout_seconds=_HOUR,
        then="normalize_events",
    ),
    NodeContract(
        name="normalize_events",
        reads=("evidence",),
        writes=("events",),
        timeout_seconds=900,
        then="dedupe_and_link",
    ),
    NodeContract(
        name="dedupe_and_link",
        reads=("evidence", "events"),
        writes=("known", "new_events"),
        permissions=(Permission.READ_STORE,),
        timeout_seconds=900,
        then="domain_gate",
    ),
    NodeContract(
        name="domain_gate",
        reads=("policy", "evidence", "new_events"),
        writes=("on_subject",),
        then="rank_candidates",
    ),
    NodeContract(
        name="rank_candidates",
        reads=("policy", "evidence", "on_subject", "edits", "unfit"),
        writes=("ranked_events",),
        then="compose_topics",
    ),
    NodeContract(
        name="compose_topics",
        reads=("evidence", "known", "ranked_events"),
        writes=("topics",),
        permissions=(Permission.WRITE_DRAFT,),
        then="package_output",
    ),
    NodeContract(
        name="package_output",
        reads=("policy", "evidence", "ranked_events", "topics", "edits", "unfit"),
        writes=("briefing", "unfit"),
        permissions=(Permission.WRITE_DRAFT,),
        # A topic that fails its checks gives way to a runner-up.
        loop=Loop(to="rank_candidates", budget=3),
        then="review_gate",
    ),
    NodeContract(
        name="review_gate",
        reads=("policy", "reading", "edits", "briefing", "findings"),
        permissions=(Permission.READ_STORE, Permission.WRITE_STORE),
        then="publish",
    ),
    NodeContract(
        name="publish",
        permissions=(Permission.PUBLISH,),
        side_effect=True,
        needs_approval=True,
        then="finalize_run",
    ),
    NodeContract(
        name="finalize_run",
        reads=("findings",),
        permissions=(Permission.READ_STORE, Permission.WRITE_STORE),
    ),
)

GRAPH = {node.name: node for node in _NODES}
