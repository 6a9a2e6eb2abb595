"""A policy's tags: how they may be written, and how the settings change them in the file."""

import pytest

from briefing.edition import Tag
from briefing.failure import BadInput
from briefing.policy import Policy
from briefing.policy.changes import PolicyChange, edited
from briefing.policy.file import parse_policy
from store import values
from store.target_kinds import installed_kinds

SOURCES = "sources: [https://a.example/feed]  # the end\n"
FORMS = {
    "a list": "tags:\n  - Wind power  # first\n  - 儲能: Batteries\n",
    "a list in one line": "tags: [Wind power, 儲能: Batteries]  # first\n",
    "a mapping": "tags:\n  Wind power:  # first\n  儲能: Batteries\n",
    "a mapping of sections": "tags:\n  Wind power:\n    about: ''  # first\n  儲能:\n    about: Batteries\n",
    "a mapping of lists": "tags:\n  Wind power: []  # first\n  儲能: [Batteries]\n",
    "sections": "tags:\n- name: Wind power  # first\n  id: wind-power\n- name: 儲能\n  about: Batteries\n",
}


def read(text):
    return parse_policy(text.encode() if isinstance(text, str) else text, "policy.yaml", installed_kinds())


def said(policy):
    return [(tag.id, tag.name, tag.about) for tag in policy.tags]


def changed(text, **change):
    return edited(text.encode(), read(text), PolicyChange(**change)).data.decode()


@pytest.mark.parametrize("form", FORMS)
def test_every_form_says_the_same_and_is_stored_whole(form):
    policy = read(FORMS[form] + SOURCES)

    assert said(policy) == [("wind-power", "Wind power", None), ("儲能", "儲能", "Batteries")]
    assert Policy.model_validate(policy.model_dump(mode="json")).tags == policy.tags


@pytest.mark.parametrize(
    ("written", "ids"),
    [
        ("Wind, 太陽能、ＡＩ", ["wind", "太陽能", "ai"]),
        ("[C, C++, 'C#', R&D, 2026, 🌊, हिन्दी]", ["c", "c++", "c#", "r-d", "2026", "🌊", "हिन्दी"]),
        ("{name: Wind, include: Tidewright}", ["wind"]),
    ],
)
def test_an_id_comes_from_the_name(written, ids):
    assert [tag.id for tag in read(f"tags: {written}\n{SOURCES}").tags] == ids


@pytest.mark.parametrize("none", ["", "tags:\n", "tags: []\n", "tags: {}\n"])
def test_a_policy_without_tags_is_stored_without_the_key(none):
    policy = read(none + SOURCES)
    assert ("tags" in policy.model_dump(), values.pack(policy).ref) == (False, values.pack(read(SOURCES)).ref)


@pytest.mark.parametrize("names", ["name: {zh-Hant: 風電, en: Wind}", "name: Wind, translations: {zh_TW: 風電}"])
def test_readers_get_its_name_in_the_policys_languages(names):
    policy = read(f"languages: [en, zh-TW, fr]\ntags: [{{id: wind, {names}}}]\n{SOURCES}")
    assert policy.tags_for("en") == [Tag(id="wind", name="Wind", translations={"zh-TW": "風電"})]


@pytest.mark.parametrize(
    ("written", "why"),
    [
        ("[Wind, wind]", "tags: two tags have the name 'wind'"),
        ("[R&D, R/D]", "tags: two tags have the id 'r-d': give one of them another `id`"),
        ("[' ']", "tags[1].name: should be some text, with no control characters"),
        (f"[{'x' * 61}]", "tags[1].name: may be at most 60 characters: describe the subject in `about`"),
        ("[{about: Wind}]", "tags[1].name: is required"),
        ("[{name: Wind, abuot: x}]", "tags[1].abuot: unknown key (did you mean about?)"),
        (str(list(range(51))), "tags: may have at most 50 entries"),
    ],
)
def test_a_mistake_is_named(written, why):
    with pytest.raises(BadInput) as raised:
        read(f"tags: {written}\n{SOURCES}")
    assert str(raised.value) == f"policy.yaml: {why}"


@pytest.mark.parametrize("form", FORMS)
def test_the_settings_add_rename_and_remove_a_tag_in_any_form(form):
    changes = [{"id": "wind-power", "name": "Wind", "about": "Turbines"}, {"name": "true: #1"}]
    text = changed(FORMS[form] + SOURCES, set_tags=changes)
    wind, storage, new = (
        ("wind-power", "Wind", "Turbines"),
        ("儲能", "儲能", "Batteries"),
        ("true-#1", "true: #1", None),
    )
    assert (said(read(text)), "# first" in text) == ([wind, storage, new], True)

    text = changed(text, set_tags=[{"id": "儲能", "about": ""}], remove_tags=["Wind"])
    assert said(read(text)) == [("儲能", "儲能", None), new]
    assert changed(text, remove_tags=["儲能", "true-#1"]).endswith(SOURCES)
    assert read(changed(text, remove_tags=["儲能", "true-#1"])).tags == ()


@pytest.mark.parametrize("before", ["", "tags:\n", "tags: {}\n", "tags: Wind\n", "tags: {name: Wind}\n"])
def test_the_settings_add_to_no_list(before):
    text = changed(before + SOURCES, set_tags=[{"name": "Solar", "translations": {"zh-TW": "太陽能"}}])
    assert [tag.names for tag in read(text).tags] == [["Wind"]] * ("Wind" in before) + [["Solar", "太陽能"]]
