"""Whatever is in a policy file, the result is a policy that can be stored, or a message."""

import json

from hypothesis import given
from hypothesis import strategies as st

from briefing.failure import BadInput
from briefing.policy import Policy
from briefing.policy.file import parse_policy
from store.target_kinds import installed_kinds
from store.values import pack
from tests.support.seeded import damaged, made_of, seeded

KINDS = installed_kinds()
SOUND = {
    "name": "Coast",
    "include": "[quay]",
    "timezone": "Asia/Taipei",
    "schedule": '"17 9 * * *"',
    "languages": "[en]",
    "topics": "3",
    "sources": "[{url: 'https://a.example/', weight: 2, select: {item: li}, headers_env: {Key: KEY}}]",
    "review": "{expires_hours: 4, low_risk: {sensitive: [court]}}",
    "notify": "{to: [{url_env: CHAT}], remind_hours: 2}",
    "allowed_tools": "[web_fetch, source_parser, local_store, draft_writer]",
    "retention": "{page_days: 9}",
    "targets": "[{id: site, kind: folder, path: site}, {id: m, kind: mail, url_env: M, sender: a@b.c, to: d@e.f}]",
}
TEXT = "".join(f"{key}: {value}\n" for key, value in SOUND.items())
ODD = (
    *("~", "[]", "{}", "[[]]", "{1: 2}", "{[a]: b}", "{{a: b}: c}", "true", "-1", ".nan", ".inf", "1e999", "0x_", "="),
    *("2026-03-02", "!!binary /w==", "!!set {a}", "!!omap [a: 1, a: 2]", "!!bool x", "!!int ''", "!!float ''"),
    *("!!timestamp x", '"\\ud800"', '"\\0"', '"\\UFFFFFFFF"', "&a [*a]", "{<<: 1}", "''", "9" * 30, "'*/0 * * * *'"),
)
PLACES = [
    (key, each) for key, value in SOUND.items() for each in {value, *value.translate(dict.fromkeys(b"[]{},")).split()}
]


def parse(text):
    return parse_policy(text.encode(), "policy.yaml", KINDS)


def check(text):
    try:
        policy = parse(text)
    except BadInput as error:
        message = str(error)
    else:
        assert pack(Policy.model_validate_json(policy.model_dump_json())) == pack(policy)
        return
    assert message.startswith("policy.yaml")


def test_the_policy_that_is_damaged_here_is_sound():
    assert parse(TEXT).name == "Coast"


@seeded
@given(st.sampled_from(sorted(PLACES)), st.sampled_from(ODD))
def test_any_value_in_any_place_is_taken_or_explained(place, odd):
    key, old = place
    lines = {"sources": "[https://a.example/]", key: SOUND[key].replace(old, odd + ":" * old.endswith(":"), 1)}
    check("".join(f"{key}: {value}\n" for key, value in lines.items()))


@seeded
@given(damaged(TEXT, *"[]{}:,-?&*!|>'\"%#\t\n\0 ", "", "\n---\n", "%YAML 1.3\n---\n", "<<: "))
def test_a_damaged_policy_is_taken_or_explained(text):
    check(text)


@seeded
@given(made_of(*"a :#'\"\\-{&*碼🚢", "no", "1.0"), st.booleans())
def test_quoted_text_is_kept_as_it_is_typed(text, escaped):
    name = f"<{text}>"
    assert parse(f"sources: [https://a.example/]\nname: {json.dumps(name, ensure_ascii=escaped)}").name == name
