"""A phrase keeps its code in the store, and is plain English everywhere else."""

import json
import pickle

from pydantic_core import to_json

from briefing.failure import ErrorClass, Failure, StepError
from briefing.messages import Abandonment
from briefing.phrases import Phrase, count, with_codes
from settle import fingerprint
from store import values
from store.access import act_log

ENGLISH = "Only a summary of 2 articles could be read. {x}"
SAID = Phrase("Only a summary of {articles} could be read. {examples}", count(2, "article"), "{x}")
FAILURE = Failure(error_class=ErrorClass.TRANSIENT_IO, detail=SAID)
OPERATOR = act_log.Actor(by="operator", via="command")


def test_json_and_references_are_of_the_english_alone():
    as_released = {"error_class": "transient_io", "detail": ENGLISH, "attempts": 1}

    assert to_json(FAILURE) == to_json(as_released)
    assert values.pack(FAILURE).ref == fingerprint(as_released)


async def test_the_value_store_keeps_the_code(database):
    ref = await database.write(values.keep, FAILURE)

    assert with_codes((await database.read(values.load, ref, Failure)).detail) == with_codes(SAID)
    await database.read(values.verify_all)


async def test_a_json_column_keeps_the_code_and_plain_text_stays_plain(database):
    await database.write(act_log.record, OPERATOR, "pause", None, SAID, ENGLISH)
    (act,) = await database.read(act_log.newest, None, 1)

    assert (with_codes(act.detail), with_codes(act.refused)) == (with_codes(SAID), ENGLISH)


async def test_no_password_is_kept_among_the_parameters(database):
    dropped = Phrase("dropped {url}", "https://kim:hunter2@example.org/feed")
    await database.write(act_log.record, OPERATOR, "revise", None, dropped)
    (act,) = await database.read(act_log.newest, None, 1)

    assert with_codes(act.detail) == "dropped https://example.org/feed"


def test_an_error_from_another_process_keeps_the_code():
    error = pickle.loads(pickle.dumps(StepError(ErrorClass.TRANSIENT_IO, SAID)))

    assert with_codes(str(error)) == with_codes(SAID)


def test_the_failure_that_a_workflow_words_keeps_its_code_through_temporal():
    sent = Abandonment.model_construct(failure=FAILURE).model_dump_json()

    assert with_codes(Failure.model_validate(json.loads(sent)["failure"]).detail) == with_codes(SAID)
