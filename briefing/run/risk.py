"""The rules by which an edition is of low risk, and so may go out unreviewed where review is optional."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from briefing.edition import Sentence, Topic
from briefing.editorial.checks import Entailment, why_not_entailed
from briefing.editorial.events.independence import independent_reports
from briefing.editorial.subject.filters import Filter
from briefing.failure import StepError
from briefing.news import Article
from briefing.phrases import Phrase, count, joined
from briefing.policy import Policy
from briefing.run.review import REQUIRED
from briefing.run.state import Findings

_CHANGED = Phrase("a person has changed it")
_TRANSLATED = Phrase("a model has translated it, and no check can tell whether the meaning is kept")
_MAY_REPEAT = Phrase("a restore lost the text of a recent edition, which this one may repeat")


class Rule(NamedTuple):
    code: str
    """Programs act on it, so it never changes."""
    wording: str


@dataclass(frozen=True)
class Assessment:
    breaches: dict[Rule, Sequence[str]]
    """For each rule that was evaluated, how the edition breaks it."""

    @property
    def reasons(self) -> dict[str, str]:
        """Why a person has to look, each with its rule's code. With none, the policy has waived the gate."""
        return {breach: rule.code for rule, breaches in self.breaches.items() for breach in breaches}

    def __str__(self) -> str:
        met = joined("; ", (rule.wording for rule, breaches in self.breaches.items() if not breaches)) or Phrase("none")
        broken = joined("; ", (rule.wording for rule, breaches in self.breaches.items() if breaches))
        verdict = Phrase("it is held. Rules broken: {broken}", broken) if broken else Phrase("it is of low risk")
        return Phrase("review is optional, and {verdict}. Rules met: {met}", verdict, met)


def assess(
    policy: Policy,
    topics: Sequence[Topic],
    articles: Mapping[str, Article],
    findings: Findings,
    *,
    changed: bool,
    may_repeat: bool,
    load_entailment: Callable[[str], Entailment],
) -> Assessment:
    """`articles` has those of `topics`, by URL."""
    rules = policy.review.low_risk
    translated = bool(policy.model) and any(map(_may_have_a_models_translation, topics))
    allowed = Phrase(" but {kinds}", joined(", ", rules.allowed_gaps)) if rules.allowed_gaps else ""
    gaps = [Phrase("a gap: {kind}", gap.kind) for gap in findings.gaps if gap.kind not in rules.allowed_gaps]
    breaches: dict[Rule, Sequence[str]] = {
        **({Rule("required", Phrase("review is optional")): [REQUIRED]} if policy.review.mode == "required" else {}),
        Rule("changed", Phrase("no change by a person")): [_CHANGED] if changed else [],
        Rule("gap", Phrase("no gap{allowed}", allowed)): gaps,
        Rule("flag", Phrase("no flag")): findings.flags,
        Rule("translated", Phrase("no translation by a model")): [_TRANSLATED] if translated else [],
        Rule("may_repeat", Phrase("no recent edition lost in a restore")): [_MAY_REPEAT] if may_repeat else [],
    }
    if policy.review.mode == "optional" and (written := [topic for topic in topics if topic.written_by]):
        breaches[Rule("not_entailed", Phrase("a model's text is entailed by its evidence"))] = [
            Phrase("a model wrote “{title}”, and {why}", topic.title, why)
            for topic in written
            if (why := _why_not_entailed(policy, topic, articles, load_entailment))
        ]
    if rules.min_reports > 1:
        reports = {topic.title: independent_reports(topic.urls, articles) for topic in topics}
        too_few = {title: count(n, "independent report") for title, n in reports.items() if n < rules.min_reports}
        breaches[Rule("few_reports", Phrase("{least} independent reports of each topic", rules.min_reports))] = [
            Phrase("“{title}” has {reports}, and the policy wants {least}", title, found, rules.min_reports)
            for title, found in too_few.items()
        ]
    if not rules.allow_model_text:
        breaches[Rule("model_text", Phrase("no text by a model"))] = [
            Phrase("a model wrote “{title}”", topic.title) for topic in topics if topic.written_by
        ]
    if sensitive := Filter(rules.sensitive):
        breaches[Rule("sensitive", Phrase("nothing sensitive"))] = [
            Phrase("“{title}” matches the sensitive rule “{rule}”", topic.title, rule)
            for topic in topics
            if (rule := next(filter(None, _matches(sensitive, topic, articles)), None))
        ]
    return Assessment(breaches)


def _may_have_a_models_translation(topic: Topic) -> bool:
    lines: list[Topic | Sentence] = [topic, *topic.sentences]
    translators = {by for line in lines for by in line.translated_by.values()}
    # An earlier release did not record who translated.
    return "model" in translators if translators else bool(topic.translations or topic.quoted_language)


def _why_not_entailed(
    policy: Policy, topic: Topic, articles: Mapping[str, Article], load: Callable[[str], Entailment]
) -> str | None:
    if not (name := policy.local_models.entailment):
        return Phrase("the policy has no `local_models.entailment` to check it")
    try:
        return why_not_entailed(topic, articles, load(name))
    except StepError as error:
        return str(error)


def _matches(sensitive: Filter, topic: Topic, articles: Mapping[str, Article]) -> Iterator[str | None]:
    """A word has to be prominent in an article, but once in what readers will see is enough."""
    for url in topic.urls:
        yield sensitive.for_origin(articles[url]) or sensitive.for_words(articles[url])
    lines = [topic.title, *topic.translations.values()]
    lines += [line for each in topic.sentences for line in (each.text, each.quote, *each.translations.values())]
    yield sensitive.for_text("\n".join(lines))
