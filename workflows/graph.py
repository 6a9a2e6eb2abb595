"""The fourteen nodes of an edition. Nodes work, and this table routes."""

from briefing.failure import RetryBudget
from briefing.run.contract import NodeContract, Permission
from briefing.run.loops import Loop

GRAPH_VERSION = "edition-1"

_READS_THE_WEB = RetryBudget(attempts=3)
_CALLS_A_MODEL = RetryBudget(attempts=3)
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
        reads=("reading", "policy", "wanted"),
        writes=("sources", "horizon", "held", "discovered"),
        permissions=(Permission.READ_WEB, Permission.READ_STORE, Permission.WRITE_STORE),
        retry=_READS_THE_WEB,
        timeout_seconds=_HOUR,
        then="resolve_sources",
    ),
    NodeContract(
        name="resolve_sources",
        reads=("reading", "policy", "horizon", "discovered"),
        writes=("candidates",),
        permissions=(Permission.READ_WEB, Permission.READ_STORE, Permission.WRITE_STORE),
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
        reads=("policy", "evidence"),
        writes=("events",),
        timeout_seconds=_HOUR,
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
        reads=("policy", "evidence", "new_events", "wanted"),
        writes=("on_subject", "wanted"),
        timeout_seconds=_HOUR,
        loop=Loop(name="evidence", to="discover_candidates", carries="wanted"),
        then="rank_candidates",
    ),
    NodeContract(
        name="rank_candidates",
        reads=("policy", "evidence", "on_subject", "edits", "held", "demotions", "repairs"),
        writes=("ranked_events", "demotions"),
        loop=Loop(name="diversity", to="rank_candidates", carries="demotions"),
        then="compose_topics",
    ),
    NodeContract(
        name="compose_topics",
        reads=("reading", "policy", "evidence", "known", "ranked_events", "repairs"),
        writes=("topics", "repairs"),
        permissions=(Permission.WRITE_DRAFT,),
        retry=_CALLS_A_MODEL,
        timeout_seconds=_HOUR,
        # By way of the ranking, so that an event of which no topic can be made gives way to a runner-up.
        loop=Loop(name="repair", to="rank_candidates", carries="repairs"),
        then="package_output",
    ),
    NodeContract(
        name="package_output",
        reads=("reading", "policy", "evidence", "wanted", "ranked_events", "topics", "edits"),
        writes=("briefing",),
        permissions=(Permission.WRITE_DRAFT,),
        retry=_CALLS_A_MODEL,
        timeout_seconds=_HOUR,
        then="review_gate",
    ),
    NodeContract(
        name="review_gate",
        reads=("policy", "reading", "edits", "evidence", "briefing", "findings"),
        permissions=(Permission.READ_STORE, Permission.WRITE_STORE),
        timeout_seconds=_HOUR,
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
