"""The edition's topics and their order, where the editor's choices and what was shown come before the ranking."""

from collections.abc import Collection, Mapping, Sequence

from briefing.editorial.events.ranks import choose
from briefing.news import Article, Event, LeftOut, Selection
from briefing.phrases import Phrase, joined
from briefing.run.inputs import TopicEdits, edits_by_event


def topics_wanted(by_policy: int, edits: Sequence[TopicEdits], paired: Mapping[str, TopicEdits]) -> int:
    """Of those with sources. A dropped topic leaves its place empty, where a swapped one is replaced.

    No other event takes the extra place of one that has gone.
    """
    extra = sum(each.extra for each in edits if each.place == "dropped" or each in paired.values())
    least = 0 if any(each.place == "own" for each in edits) else 1
    return max(least, by_policy + extra - sum(each.place == "dropped" for each in edits))


def line_up(
    ranked: Sequence[Event],
    articles: Mapping[str, Article],
    count: int,
    edits: Sequence[TopicEdits],
    held: Collection[str] = (),
    demoted: Mapping[str, str] = {},
    *,
    added: Collection[str] = (),
    turned_down: Collection[str] = (),
) -> Selection:
    """`held` are articles that an editor held for this edition. `demoted` events come last, each with its reason.

    An event that is doubtful, or whose id is in `turned_down`, takes not even an empty place, unless an editor has
    chosen it, held it, or `added` one of its articles.
    """
    paired = edits_by_event(edits, ranked)
    places = {event_id: each.place for event_id, each in paired.items()}
    chosen_by_editor = {event_id for event_id, each in paired.items() if each.is_wanted}
    asked_for = {*held, *added, *(url for event in ranked if event.id in chosen_by_editor for url in event.urls)}

    def position(event: Event) -> float:
        edit = paired.get(event.id)
        return float("inf") if edit is None or edit.position is None else edit.position

    def stays(event: Event) -> bool:
        """What was shown keeps its place, unless it has turned out to repeat another date's topic."""
        was_shown = position(event) < float("inf") and not places[event.id]
        return event.id in chosen_by_editor or (was_shown and not (event.doubt and asked_for.isdisjoint(event.urls)))

    kept = sorted(filter(stays, ranked), key=lambda event: (event.id not in chosen_by_editor, position(event)))[:count]
    removed = [event for event in ranked if places.get(event.id) in ("dropped", "swapped")]
    others = [event for event in ranked if event not in kept and event not in removed]
    asked_for.update(url for event in kept for url in event.urls)
    offered = {
        event.id for event in others if (event.doubt or event.id in turned_down) and asked_for.isdisjoint(event.urls)
    }
    others.sort(key=lambda event: (not any(url in held for url in event.urls), event.id in demoted))
    # The editor's choices go first only so that their twins are passed over. They stay whatever comes of it.
    contenders = [*kept, *(event for event in others if event.id not in offered)]
    chosen = choose(contenders, articles, count, asked_for=asked_for)
    filling = [event for event in chosen.kept if event not in kept]
    seated = {event.id for event in [*kept, *filling][:count]}

    reasons: dict[str, str] = {event.id: Phrase("A runner-up.") for event in filling}
    reasons |= {each.event.id: each.reason for each in chosen.left_out}
    remedies = {each.event.id: each.remedy for each in chosen.left_out}
    reasons |= demoted
    reasons |= {event.id: event.doubt for event in others if event.id in offered}
    reasons |= {event.id: Phrase("The editor {act} it.", places[event.id]) for event in removed}
    # Those that the editor is likeliest to want come first, since a long list is cut short where it is shown.
    runners_up = [event for event in others if event.id not in seated]
    runners_up.sort(key=lambda event: (not event.doubt, event not in filling, event.id not in demoted))

    topics = sorted((event for event in ranked if event.id in seated), key=position)
    return Selection(
        kept=tuple(event.model_copy(update={"promoted": places.get(event.id) == "promoted"}) for event in topics),
        left_out=tuple(
            LeftOut(
                event=event, reason=joined(" ", [reasons[event.id], event.advice]), remedy=remedies.get(event.id, "")
            )
            for event in (*runners_up, *removed)
        ),
    )
