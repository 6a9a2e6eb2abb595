"""An editor's changes to a draft, and what they teach."""

from collections import defaultdict
from collections.abc import Sequence

from briefing.phrases import joined
from briefing.run.changes import Changed, Edit, topic_named
from briefing.run.inputs import Inputs
from briefing.run.review import ReviewAnswer
from briefing.run.state import BRIEFING, RANKED_EVENTS
from store import values
from store.memory import lessons
from store.runs import LockedEdition, lifecycle


def apply_edits(locked: LockedEdition, answer: ReviewAnswer, by: str, inputs: Inputs, edits: Sequence[Edit]) -> Changed:
    state = lifecycle.position(locked).state
    draft = values.load_slot(locked.tx, state, BRIEFING)
    runners_up = [each.event for each in values.load_slot(locked.tx, state, RANKED_EVENTS).left_out]
    by_topic: dict[str, list[tuple[Edit, str]]] = defaultdict(list)
    for edit in edits:
        changed = edit.applied_to(inputs, draft, runners_up)
        by_topic[topic_named(draft.topics, edit.topic).id].append((edit, changed.summary))
        inputs, draft = changed.inputs, edit.shown_in(draft)
    summaries = [joined(", ", (summary for _, summary in its)) for its in by_topic.values()]
    teacher = lessons.Teacher(locked, answer, by)
    for (topic_id, its), summary in zip(by_topic.items(), summaries, strict=True):
        teacher.edited(topic_named(draft.topics, topic_id), summary, removed=its[-1][0].removes_topic)
    for event in runners_up:
        if event.id == edits[-1].swap:
            teacher.promoted(event)
    return Changed(inputs, joined(", ", summaries))
