"""What workflows and activities say to each other. It is all kept in Temporal's history, so it is all small."""

from datetime import timedelta
from typing import Literal, get_args

from briefing.contract import NodeContract
from briefing.failure import Failure
from briefing.ids import Edition
from briefing.record import Record, Time
from briefing.state import RunState
from briefing.status import Status

TASK_QUEUE = "nightdesk"
PUBLISHING_QUEUE = "nightdesk-publishing"
"""Targets are opened only by work on this queue, so only its workers need their secrets."""
Duty = Literal["drafting", "publishing"]
QUEUES: dict[Duty, str] = {"drafting": TASK_QUEUE, "publishing": PUBLISHING_QUEUE}
TASK_TIMEOUT = timedelta(seconds=6)
"""What a workflow loses when a frozen worker's last poll takes its task."""
MOVE_SECONDS = 420
"""For a publisher's move: above a target's longest timeout, with the wait for a turn and for the database."""

EDITION_WORKFLOW = "edition"
PUBLISHER_WORKFLOW = "publisher"
TRIGGER_WORKFLOW = "trigger"
SWEEPER_WORKFLOW = "sweeper"
POLL_WORKFLOW = "poll"
NOTICES_WORKFLOW = "notices"
PRUNING_WORKFLOW = "pruning"

WAKE_SIGNAL = "wake"
REVIEW_SIGNAL = "review"
Action = Literal["approve", "reject", "edit", "more-evidence"]
MAX_SIGNAL_BYTES = 30_000
"""Room for the longest edit and reason from a sender that writes each character as a six-byte escape."""

DOMAIN_ATTRIBUTE = "NightdeskDomain"
DATE_ATTRIBUTE = "NightdeskDate"
STATUS_ATTRIBUTE = "NightdeskStatus"

STORE_UNAVAILABLE = "StoreUnavailable"
"""The type of an activity's failure when the database is at fault, and not the work."""


class Trigger(Record):
    type: Literal["manual", "cron", "event", "restore"]
    time: Time
    scheduler_id: str | None = None


class OpenReview(Record):
    token: str
    digest: str
    checkpoint_id: str
    reasons: tuple[str, ...]
    reason_codes: tuple[str, ...] = ()
    allowed_actions: tuple[Action, ...] = get_args(Action)
    expires_at: Time


class Position(Record):
    """Where SQL says that an edition's newest run is."""

    run_id: str
    status: Status
    revision: int
    epoch: int
    checkpoint: int
    next_node: str | None
    state: RunState
    as_of: Time
    review: OpenReview | None = None
    delivering: tuple[str, ...] = ()
    """The targets whose first round of delivery is not over."""
    held: str | None = None
    """The pause that keeps it from going on."""


class NodeCall(Record):
    edition: Edition
    run_id: str
    revision: int
    epoch: int
    after_checkpoint: int
    graph_version: str
    contract: NodeContract


class Abandonment(Record):
    """A node has used up its attempts without a result."""

    call: NodeCall
    failure: Failure


class RawSignal(Record):
    """A signal as it came. It is judged in an activity, where a bad one cannot stop the workflow."""

    name: str
    arguments: tuple[str, ...]
    size: int = 0
    """In bytes. One that is too large comes without its arguments."""


class Cancel(Record):
    run_id: str | None
    """The run that was live when the request came, if the workflow knew. A later run is not meant."""


class Sync(Record):
    edition: Edition
    signals: tuple[RawSignal, ...] = ()
    cancel: Cancel | None = None


class Synced(Record):
    position: Position | None
    searchable: bool
    """Whether the namespace has our search attributes. Setting one that it lacks would stop the workflow."""


class Route(Record):
    """The way from one edition to one target."""

    edition: Edition
    target: str

    @property
    def workflow_id(self) -> str:
        return f"publish/{self.edition.id}/{self.target}"


class Progress(Record):
    """What a publisher should do after one move."""

    finished: bool = False
    round_over: bool = False
    """The run need not wait for it any longer."""
    wait_seconds: float = 0


class Poll(Record):
    domain: str


class Telling(Record):
    domain: str

    @property
    def workflow_id(self) -> str:
        return f"notices/{self.domain}"


class Pruning(Record):
    domain: str

    @property
    def workflow_id(self) -> str:
        return f"prune/{self.domain}"


class ScheduledDomain(Record):
    domain: str
    timezone: str


class Firing(Record):
    schedule: ScheduledDomain
    trigger: Trigger
