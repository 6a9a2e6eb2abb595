"""The catalogues match the source, and a phrase comes out in the reader's language."""

import ast
import json
import re
from functools import cache
from string import Formatter
from typing import get_args

import pytest
from babel.messages.pofile import read_po

from activities.phrasebook import CATALOGUES, ConsolePhrasebook, phrasebook_for
from briefing.failure import ErrorClass
from briefing.messages import Action
from briefing.phrases import Phrase, count, from_codes, joined, term
from briefing.run import state
from briefing.run.graph import GRAPH
from briefing.run.status import RunStatus
from settle import effects
from store import reviews
from store.access.users import Role
from tests.support.catalogues import COMMAND, PACKAGES, ROOT, template

TRANSLATED = [tag for tag in CATALOGUES if tag != "en"]
say = phrasebook_for(["zh-TW"]).say


def entries(language):
    with CATALOGUES[language].open("rb") as file:
        return {(each.context, each.id): each for each in read_po(file, abort_invalid=True) if each.id}


def blanks(text):
    return {*re.findall(r"%\((\w+)\)s", text), *(name for _, name, _, _ in Formatter().parse(text) if name)}


def as_tuple(forms):
    return (forms,) if isinstance(forms, str) else tuple(forms)


@cache
def calls_of(*names):
    files = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    calls = [node for path in files for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call)]
    return [call for call in calls if getattr(call.func, "id", getattr(call.func, "attr", "")) in names]


def to_paste(context, message):
    keys = zip(("msgctxt", "msgid", "msgid_plural"), (context, *as_tuple(message)), strict=False)
    lines = [f"{key} {json.dumps(text, ensure_ascii=False)}" for key, text in keys if text]
    return "\n".join([*lines, 'msgstr ""' if isinstance(message, str) else 'msgstr[0] ""'])


@pytest.mark.parametrize("language", CATALOGUES)
def test_a_catalogue_has_the_messages_of_the_source_and_no_others(language):
    wanted = [(each.context, each.id) for each in template() if each.id]
    has = [key for key in entries(language) if key[0] not in ("term", "console")]

    missing = [to_paste(*key) for key in wanted if key not in has and language != "en"]
    assert not missing, f"add to {CATALOGUES[language]}:\n\n" + "\n\n".join(missing)
    assert [key for key in has if key not in wanted] == []


@pytest.mark.parametrize("language", CATALOGUES)
def test_every_entry_is_translated_with_the_blanks_of_its_message(language):
    for (context, message), entry in entries(language).items():
        assert not entry.fuzzy, message
        for form in as_tuple(entry.string):
            assert form, message
            given = blanks(as_tuple(message)[0])
            assert context == "term" or (blanks(form) <= given if context == "console" else blanks(form) == given), (
                message
            )


@pytest.mark.parametrize("language", CATALOGUES)
def test_the_console_has_other_words_for_every_phrase_that_names_a_command(language):
    """An entry with msgctxt "console" gives them."""
    has = entries(language)
    for each in template():
        entry = has.get(("console", each.id)) or has.get((each.context, each.id))
        assert not COMMAND.search(str(entry.string if entry else each.id)), each.id


def test_every_phrase_is_a_literal_that_babel_finds_with_a_value_for_each_blank():
    phrases = calls_of("Phrase")

    assert len(phrases) > 300
    for call in phrases:
        code, *values = call.args
        assert isinstance(code, ast.Constant), ast.unparse(call)
        assert code.value in template(), ast.unparse(call)
        assert len(blanks(code.value)) == len(values) + len(call.keywords), ast.unparse(call)
        assert not blanks(code.value) & {"count", "parts"}, "those are for `count` and `joined`"


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_identifier_that_a_page_shows_is_a_term(language):
    calls = calls_of("term", "gap", "do_without", "give_up", "ActRequest", "ActRefusal")
    slots = [each.name for each in vars(state).values() if isinstance(each, state.StateSlot)]
    choices = [each for kind in (Action, reviews.Outcome, reviews.Via) for each in get_args(kind)]
    named = [call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)]
    names = [*RunStatus, *effects.Status, *ErrorClass, *Role, *GRAPH, *slots, *choices, *named]

    assert {"source_failed", "rollback", "bad_input"} <= set(named)
    assert [name for name in names if ("term", name) not in entries(language)] == []


def test_every_gap_has_plain_words_in_english():
    calls = calls_of("gap", "do_without", "gap_once")
    kinds = {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}

    assert {"source_failed", "example_failed"} <= kinds
    assert [kind for kind in kinds if ("term", kind) not in entries("en")] == []


def test_a_phrase_is_translated_with_the_phrases_in_it_but_not_the_words_of_people():
    assert say(Phrase("rejected by {by}", "a worker")) == "a worker 退回"
    assert say(Phrase("rejected by {by}", Phrase("{name} (unverified)", "viewer"))) == "viewer（未經驗證） 退回"
    assert say(Phrase("a gap: {kind}", "source_failed")) == "有缺漏：有來源讀取失敗"
    assert say(Phrase("{slots} changed", joined(" and ", ["edits", "policy"]))) == "編輯的修改、政策有變動"
    assert say(joined("; ", [count(1, "article"), "", count(9, "article")])) == "1 篇文章；9 篇文章"


def test_a_parameter_is_never_a_format_string():
    assert say(Phrase("dropped the topic “{title}”", "{title.__class__} %(x)s {")) == (
        "移除了題目「{title.__class__} %(x)s {」"
    )


@pytest.mark.parametrize(
    "stored",
    [
        "the review expired",
        {"$phrase": "no longer in the {catalogue.__class__}", "text": "the review expired", "parameters": {}},
        {"$phrase": "dropped {url}", "text": "the review expired", "parameters": {"address": "x"}},
    ],
    ids=["English alone", "an unknown code", "other parameters"],
)
def test_what_cannot_be_translated_shows_as_it_was_stored(stored):
    assert say(from_codes(stored)) == "the review expired"


def test_english_pages_have_plain_words_for_identifiers():
    english = phrasebook_for(["en"]).say
    gap = Phrase("a gap: {kind}", "source_failed")

    assert (gap, english(gap)) == ("a gap: source_failed", "a gap: a source could not be read")
    assert (english(term("run_init")), english(count(2, "article"))) == ("Start", "2 articles")


def test_only_the_console_drops_a_hint_however_deep_it_is_and_spells_out_an_identifier_that_has_no_words():
    console = phrasebook_for(["en"], ConsolePhrasebook).say
    missing = Phrase("no such run: {name}. `nightdesk list` shows the runs that there are", "a_b")
    nested = Phrase("the end of a stop: {stop}", joined("; ", [missing, term("a_new_node")]))

    assert console(nested) == "the end of a stop: no such run: a_b; a new node"
    assert phrasebook_for(["en"]).say(nested) == nested


@pytest.mark.parametrize(
    ("wanted", "spoken"),
    [(["fr", "zh-Hant", "en"], "zh-TW"), (["zh-CN"], "zh-TW"), (["en-GB", "zh-TW"], "en"), (["", "../x"], "en")],
)
def test_the_first_language_that_has_a_catalogue_is_spoken(wanted, spoken):
    assert phrasebook_for(wanted).language == spoken
