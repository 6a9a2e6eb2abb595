"""What a model's opinions of the short list change. They reorder the events and set some aside, but lose none."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from briefing.editorial.events.short_list import Opinion
from briefing.editorial.events.sufficiency import full_reports
from briefing.news import Article, Event, event_id
from briefing.phrases import Phrase

_VERDICTS = {
    "off_subject": Phrase("The model finds it off the subject"),
    "not_news": Phrase("The model finds that it is not news"),
    "repeat": Phrase("The model finds that it repeats what was published"),
    "news": Phrase("The model would run it"),
}
_NOT_REACHED = Phrase("The model was not shown it, and turned down most of those that it was shown.")


@dataclass(frozen=True)
class Advice:
    ranked: tuple[Event, ...]
    """Best first, each with what the model made of it."""
    approved: set[str] = field(default_factory=set)
    turned_down: set[str] = field(default_factory=set)
    """Only an editor can give these a place."""


def advice_on(
    ranked: Sequence[Event], opinions: Mapping[str, Opinion], included: Collection[str], *, cut_short: bool = False
) -> Advice:
    """`ranked` is in the rules' order, which stands between events that matter as much, and among those not judged.

    `included` are the events that an `include` rule wants. `cut_short` says that the model failed before it was done.
    """
    judged = [event for event in ranked if event.id in opinions]
    judged.sort(key=lambda event: -opinions[event.id].importance)
    approved: dict[str, Event] = {}
    turned_down: dict[str, Event] = {}
    for event in judged:
        opinion = opinions[event.id]
        said = Phrase("{verdict}: “{reason}”", _VERDICTS[opinion.verdict], opinion.reason)
        twin = next(
            (other for other in approved if opinion.same_as == other or opinions[other].same_as == event.id), ""
        )
        # A rule says what is wanted, but not that it is wanted twice.
        if opinion.verdict == "repeat" or (opinion.verdict != "news" and event.id not in included):
            turned_down[event.id] = event.model_copy(update={"advice": said})
        elif twin:
            # They are not joined. If the model is wrong, that would hide one in the other where no editor can undo it.
            said = Phrase("The model finds it the same as event {twin}: “{reason}”", twin, opinion.reason)
            turned_down[event.id] = event.model_copy(update={"advice": said})
        else:
            doubt = "" if opinion.verdict == "news" else event.doubt
            approved[event.id] = event.model_copy(update={"advice": said, "doubt": doubt, "weakness": ""})
    unjudged = [event for event in ranked if event.id not in opinions]
    if len(turned_down) > len(approved) and not cut_short:
        passed_over = [event for event in unjudged if event.id not in included]
        turned_down |= {event.id: event.model_copy(update={"advice": _NOT_REACHED}) for event in passed_over}
    rest = [event for event in unjudged if event.id not in turned_down]
    return Advice((*approved.values(), *turned_down.values(), *rest), set(approved), set(turned_down))


def split(
    events: Sequence[Event], opinions: Mapping[str, Opinion], articles: Mapping[str, Article], needed: int
) -> tuple[list[Event], list[Event]]:
    """The events without the articles that do not belong, and an event for each of those articles.

    An event keeps its id, and stays whole if it would be left with fewer full reports than are `needed`.
    """
    trimmed, strays = [], []
    for event in events:
        leaving = opinions[event.id].strays if event.id in opinions else ()
        rest = event.model_copy(update={"urls": tuple(url for url in event.urls if url not in leaving)})
        if leaving and full_reports(rest, articles) < needed:
            rest, leaving = event, ()
        trimmed.append(rest)
        why = Phrase("The model finds that it does not belong to event {event}.", event.id)
        strays += [Event(id=event_id([url]), urls=(url,), relevance=event.relevance, advice=why) for url in leaving]
    return trimmed, strays
