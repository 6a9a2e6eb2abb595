"""Each rule of optional review holds an edition by itself."""

from datetime import UTC, datetime

import pytest

from briefing.edition import Sentence, Topic
from briefing.failure import ErrorClass, StepError
from briefing.news import Article
from briefing.policy import Policy
from briefing.run.risk import assess
from briefing.run.state import Findings, Gap

URL = "https://gazette.example/courts/ferry"
SENTENCE = "The ferry sails again after two lawsuits."
ARTICLE = Article(
    url=URL,
    title="Ferry is back",
    publisher="Gazette",
    text="Calm seas. " * 200 + SENTENCE,
    fetched_at=datetime.now(UTC),
)
TOPIC = Topic(
    id="t",
    title="Ferry",
    language="en",
    urls=(URL,),
    sources=(),
    sentences=(Sentence(text=SENTENCE, quote=SENTENCE, url=URL),),
)
MODEL = {"base_url": "http://127.0.0.1:1/v1", "name": "small"}
WRITTEN = {"written_by": "small"}


def doubting(word):
    return lambda pairs: [0.01 if word in hypothesis else 0.99 for _, hypothesis in pairs]


def trusting(pairs):
    return [0.99] * len(pairs)


def broken(pairs):
    raise StepError(ErrorClass.DETERMINISTIC_VALIDATION, "the local model judge failed")


def reasons(rules=None, topic=None, findings=None, model=None, changed=False, may_repeat=False, judge=trusting):
    review = {"mode": "optional", "low_risk": rules}
    policy = Policy.model_validate(
        {"sources": [URL], "review": review, "model": model, "local_models": {"entailment": judge and "judge"}}
    )
    topics = [TOPIC.model_copy(update=topic)]
    return assess(
        policy,
        topics,
        {URL: ARTICLE},
        findings or Findings(),
        changed=changed,
        may_repeat=may_repeat,
        load_entailment=lambda _: judge,
    ).reasons


@pytest.mark.parametrize(
    ("given", "reason", "code"),
    [
        ({"changed": True}, "a person has changed it", "changed"),
        ({"may_repeat": True}, "a restore lost", "may_repeat"),
        ({"findings": Findings(flags=("the figures differ",))}, "the figures differ", "flag"),
        (
            {"findings": Findings(gaps=(Gap(kind="summary_only", detail=""),)), "rules": {"allowed_gaps": []}},
            "a gap",
            "gap",
        ),
        ({"model": MODEL, "topic": {"translations": {"zh-TW": "渡輪"}}}, "a model has translated it", "translated"),
        (
            {"rules": {"allow_model_text": False}, "topic": {"written_by": "small"}},
            "a model wrote “Ferry”",
            "model_text",
        ),
        ({"topic": WRITTEN, "judge": None}, "no `local_models.entailment`", "not_entailed"),
        ({"topic": WRITTEN, "judge": broken}, "judge failed", "not_entailed"),
        ({"topic": WRITTEN | {"language": "de"}}, "only English", "not_entailed"),
        ({"topic": WRITTEN | {"language": "und"}}, "only English", "not_entailed"),
        ({"topic": WRITTEN | {"title": "Ferry sinks"}, "judge": doubting("sinks")}, "“Ferry sinks” in", "not_entailed"),
        (
            {
                "topic": WRITTEN | {"sentences": (Sentence(text=f"{SENTENCE} It sank.", quote=SENTENCE, url=URL),)},
                "judge": doubting("sank"),
            },
            "does not find “It sank.”",
            "not_entailed",
        ),
        ({"model": MODEL, "topic": {"translated_by": {"zh-TW": "model"}}}, "a model has translated it", "translated"),
        ({"rules": {"min_reports": 2}}, "has 1 independent report,", "few_reports"),
        ({"rules": {"sensitive": ["Lawsuit"]}}, "rule “Lawsuit”", "sensitive"),
        ({"rules": {"sensitive": ["gazette.example/courts"]}}, "rule “gazette.example/courts”", "sensitive"),
        ({"rules": {"sensitive": ["calm seas"]}}, "rule “calm seas”", "sensitive"),
        (
            {"rules": {"sensitive": ["选举"]}, "topic": {"translations": {"zh-TW": "選舉日渡輪加開"}}},
            "rule “选举”",
            "sensitive",
        ),
    ],
)
def test_a_breach_is_the_reviews_reason(given, reason, code):
    assert [(reason in words, its_code) for words, its_code in reasons(**given).items()] == [(True, code)]


def test_what_breaks_no_rule_has_no_reason():
    routine = Findings(gaps=(Gap(kind="summary_only", detail=""),), notes=("a note",))
    assert reasons({"sensitive": ["law"]}, {"written_by": "small"}, routine, MODEL) == {}


def test_a_change_of_script_is_no_translation_by_a_model():
    converted = {"translations": {"zh-TW": "渡輪"}, "translated_by": {"zh-TW": "converter"}}
    assert reasons(topic=converted, model=MODEL, judge=None) == {}
