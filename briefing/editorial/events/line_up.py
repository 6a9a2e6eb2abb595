"""The edition's topics and their order, where the editor's choices come before the ranking."""

from collections.abc import Collection, Mapping, Sequence

from briefing.editorial.events.ranks import choose
from briefing.news import Article, Event, LeftOut, Selection
from briefing.phrases import Phrase
from briefing.run.inputs import TopicEdits, edits_by_event


def topics_wanted(by_policy: int, edits: Sequence[TopicEdits]) -> int:
    """A dropped topic leaves its place empty, where a swapped one is replaced."""
    return max(1, by_policy - sum(each.place == "dropped" for each in edits))


def line_up(
    ranked: Sequence[Event],
    articles: Mapping[str, Article],
    count: int,
    edits: Sequence[TopicEdits],
    held: Collection[str] = (),
    demoted: Mapping[str, str] = {},
) -> Selection:
    """`held` are articles that an editor held for this edition. `demoted` events come last, each with its reason."""
    paired = edits_by_event(edits, ranked)
    places = {event_id: each.place for event_id, each in paired.items()}
    kept = [event for event in ranked if places.get(event.id) == "kept"][:count]
    removed = [event for event in ranked if places.get(event.id) in ("dropped", "swapped")]
    # The editor's choices go first only so that their twins are passed over. They stay whatever comes of it.
    others = [event for event in ranked if event not in kept and event not in removed]
    others.sort(key=lambda event: (not any(url in held for url in event.urls), event.id in demoted))
    chosen = choose([*kept, *others], articles, count)
    filling = [event for event in chosen.kept if event not in kept]
    seated = {event.id for event in [*kept, *filling][:count]}
    unseated = [LeftOut(event=event, reason=Phrase("A runner-up.")) for event in filling if event.id not in seated]

    def position(event: Event) -> float:
        edit = paired.get(event.id)
        return float("inf") if edit is None or edit.position is None else edit.position

    return Selection(
        kept=tuple(sorted((event for event in ranked if event.id in seated), key=position)),
        left_out=(
            *unseated,
            *(
                LeftOut(event=event, reason=demoted[event.id])
                for event in others
                if event.id in demoted.keys() - seated
            ),
            *(each for each in chosen.left_out if each.event.id not in seated and each.event.id not in demoted),
            *(LeftOut(event=event, reason=Phrase("The editor {act} it.", places[event.id])) for event in removed),
        ),
    )
