"""A change to a policy file touches only what it names, however the file was saved."""

import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from briefing.failure import BadInput
from briefing.policy.changes import PolicyChange, edited, settings_of
from briefing.policy.file import parse_policy
from store.target_kinds import installed_kinds

A, B, C, NEW = (f"https://{name}.example/feed" for name in "abcd")
BLOCK = f"""\
# The harbour's desk
name:   'Harbour'   # as on the masthead

about: >-  # keep it short
  Tidal power
  and ferries

# When
schedule: 17 9 * * 1-5
exclude:
  - sponsored   # adverts
  # - horoscope
  - 2026
sources:
  # The first
  - {A}   # good
  - weight: 2
    # They are slow
    url: {B}
  - {{url: "{C}", timezone: Asia/Taipei}}
  # - https://old.example/feed

targets: [{{id: hook, kind: webhook, url: "https://hook.example/in"}}]  # the end
"""
KEYS = {"about": "Tidal power", "exclude": ["sponsored", 2026], "sources": [A, {"weight": 2, "url": B}, {"url": C}]}
FILES = {
    "block": BLOCK.encode(),
    "CRLF and a BOM": codecs.BOM_UTF8 + BLOCK.replace("\n", "\r\n").encode(),
    "UTF-16": BLOCK.encode("utf-16"),
    "indented, with markers": (
        "%YAML 1.1\n---\n" + BLOCK.replace("\n", "\n  ").replace("# The h", "  #") + "\n...\n"
    ).encode(),
    "no last line end": (
        f"about:\nexamples:\ninclude: [x]\nexclude:\n- sponsored\n- 2026\nsources:\n- {A}\n-\n  url: {B}\n- {C}"
    ).encode(),
    "JSON": json.dumps(KEYS).encode(),
    "JSON in lines": json.dumps(KEYS, indent=2).encode(),
    "flow in lines": (
        f'about: |\n  Ferries\n\nexclude: [sponsored, 2026, ]\nsources: [\n  "{A}",  # a\n  "{B}",\n  "{C}"  # c\n]\n'
    ).encode(),
    "anchors": f"""\
about: &subject Tidal power
tagline: *subject
exclude: &words
  - sponsored
  - 2026
review: {{low_risk: {{sensitive: *words}}}}
sources:
  - &first {{url: "{A}", weight: 3}}
  - <<: *first
    url: &second {B}
  - {{url: "{C}", fallback: *second}}
""".encode(),
}
CHANGES = [
    {"about": 'Wind: "offshore" #1\n離岸風電 🌊'},
    {"name": "no", "timezone": "asia/taipei", "publish_at": "7:30"},
    {"name": "", "publish_at": "", "draft_at": ""},
    {"draft_at": "06:05"},
    {"add_examples": ["A headline\r\nIts text", "https://a.example/story"]},
    {"add_exclude": ["- [x]"], "add_include": ["Skerry Sound"]},
    {"remove_exclude": ["sponsored", "2026"]},
    {"remove_exclude": ["2026"], "add_exclude": ["y"]},
    *({"mute": [url]} for url in (A, B, C)),
    {"unmute": [A, B, C]},
    *({"weights": {url: weight}} for url in (A, B, C) for weight in (1, 0.5)),
    *({"remove_sources": urls} for urls in ([A], [B], [C], [B, C])),
    {"add_feeds": [NEW, A]},
]


def read(data):
    return parse_policy(data, "policy.yaml", installed_kinds())


def changed(data, **fields):
    change = PolicyChange(**fields)
    return edited(data, read(data), change, [{"url": url} for url in change.add_feeds])


def rest_of(policy):
    shown = {"name", "about", "timezone", "schedule", "publish_at", "examples", "include", "exclude", "sources"}
    return policy.model_dump(exclude=shown)


def check(data, fields):
    before, after = read(data), read(new := changed(data, **fields).data)
    assert rest_of(after) == rest_of(before)
    expected = {each.url: each for each in before.listed_sources if each.url not in fields.get("remove_sources", ())}
    updates = [(url, {"weight": weight}) for url, weight in fields.get("weights", {}).items()]
    updates += [(url, {"muted": key == "mute"}) for key in ("mute", "unmute") for url in fields.get(key, ())]
    expected |= {url: expected[url].model_copy(update=update) for url, update in updates}
    got = {each.url: each for each in after.listed_sources}
    assert set(got) == {*expected, *fields.get("add_feeds", ())}
    assert {url: got[url] for url in expected} == expected
    assert after.about == fields.get("about", before.about)
    assert set(after.exclude) == {*before.exclude, *fields.get("add_exclude", ())} - {*fields.get("remove_exclude", ())}
    return new


@pytest.mark.parametrize("style", FILES)
def test_each_change_is_made_in_each_style_of_file(style):
    for fields in CHANGES:
        data, new = FILES[style], check(FILES[style], fields)
        if "JSON" in style:
            assert json.loads(new)["sources"]
        if style == "CRLF and a BOM":
            assert (new[:3], new.count(b"\n")) == (data[:3], new.count(b"\r\n"))
        if style == "block":
            comments = [line for line in BLOCK.splitlines() if line.strip().startswith("#") or "the end" in line]
            assert [line for line in new.decode().splitlines() if line in comments] == comments


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.sampled_from(list(FILES)), st.lists(st.sampled_from(CHANGES), max_size=6))
def test_changes_can_follow_one_another(style, changes):
    data = FILES[style]
    for fields in changes:
        try:
            data = check(data, fields)
        except BadInput as error:
            assert any(why in str(error) for why in ("is not in", "is not one of", "not muted")), data  # noqa: PT017


def test_every_other_line_stays_as_it_was():
    new = changed(BLOCK.encode(), name="Quay", about="Wind", draft_at="6:00", mute=[A, B], add_feeds=[NEW]).data
    assert new.decode() == (
        BLOCK.replace("'Harbour'", '"Quay"')
        .replace(">-  # keep it short\n  Tidal power\n  and ferries", '"Wind"  # keep it short')
        .replace("17 9 * * 1-5", '"0 6 * * 1-5"')
        .replace(f"- {A}", f'- {{url: "{A}", muted: true}}')
        .replace(f"url: {B}\n", f"url: {B}\n    muted: true\n")
        .replace("Taipei}\n", f'Taipei}}\n  - url: "{NEW}"\n')
    )


def test_what_is_undone_leaves_no_trace():
    muted = changed(BLOCK.encode(), mute=[B, C], add_exclude=["x"], publish_at="10:00").data
    assert changed(muted, unmute=[B, C], remove_exclude=["x"], publish_at="").data == BLOCK.encode()


def test_a_muted_source_stays_in_the_file_and_is_in_no_stored_policy():
    muted, removed = (read(changed(BLOCK.encode(), **{key: [B]}).data) for key in ("mute", "remove_sources"))
    assert muted.model_dump() == removed.model_dump()
    assert [(each.url, each.muted) for each in settings_of(muted).sources] == [(A, False), (B, True), (C, False)]


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"mute": [A, B], "remove_sources": [C]}, "needs one source that is not muted"),
        ({"weights": {A: "heavy"}}, "the weight: should be a valid number"),
        ({"weights": {A: "nan"}}, "the weight"),
        ({"weights": {A: 11}}, "the weight: should be less than or equal to 10"),
        ({"timezone": "Asia/Taipe"}, "did you mean Asia/Taipei"),
        ({"draft_at": "25:00"}, "not a time of day"),
        ({"about": "x" * 2_001}, "the subject"),
        ({"add_examples": ["htp://a.example/x"]}, "an example"),
        ({"add_exclude": [" * "]}, "give a few words"),
        ({"mute": [NEW]}, "not one of the policy's sources"),
    ],
)
def test_a_bad_change_names_its_cause(fields, why):
    with pytest.raises(BadInput, match=why):
        changed(BLOCK.encode(), **fields)


def test_following_is_refused_where_it_would_shut_out_all_else():
    with pytest.raises(BadInput, match="every story passes already"):
        changed(f"about: Not sport\nsources: [{A}]".encode(), add_include=["Skerry Sound"])


def test_a_password_stays_in_the_file_and_goes_nowhere_else():
    data = (
        f'sources: ["{A}?token=hush", "{B}"]\nmodel: {{name: m, base_url: "https://me:hush@llm.example/v1"}}'.encode()
    )
    result = changed(data, mute=[f"{A}?token=***"])
    assert result.data.count(b"hush") == 2
    assert "hush" not in result.summary + result.to_add + settings_of(read(result.data)).model_dump_json()
    with pytest.raises(BadInput, match="with a password"):
        changed(data, add_feeds=["https://llm.example/v1"])
