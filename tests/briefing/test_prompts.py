import pytest
from pydantic import BaseModel

from briefing.languages import describe
from briefing.prompts import Reply, Unusable, read_reply


class Answer(BaseModel):
    title: str


@pytest.mark.parametrize(
    "text",
    [
        '{"title": "Tide"}',
        '```json\n{"title": "Tide"}\n```',
        'Sure! Here is {the} answer:\n\n{\n "title": "Tide"\n}\nAnything else?',
        '<think>Perhaps {"title": "Ebb"}?</think>{"title": "Tide"}',
        'Perhaps {"title": "Ebb"}?\n</think>\n{"title": "Tide"}',
        '{"answer": {"title": "Tide", "confidence": 1}}',
    ],
)
def test_the_answer_is_found_among_fences_reasoning_and_courtesies(text):
    assert read_reply(Reply(text=text), Answer).title == "Tide"


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (Reply(text=" \n"), "empty"),
        (Reply(text='<think>Perhaps {"title": "Ebb"}'), "empty"),
        (Reply(text='{"title": "Tide"}', ending="truncated"), "cut off"),
        (Reply(text="", ending="refused"), "refused"),
        (Reply(text='{"title": "Ti'), "not a JSON object"),
        (Reply(text='{"a":' * 50_000), "not a JSON object"),
        (Reply(text='{"title": 7}'), "not in the form"),
        (Reply(text='{"title": "\\ud800"}'), "not in the form"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_any_other_reply_is_unusable_and_says_why(reply, why):
    with pytest.raises(Unusable, match=why):
        read_reply(reply, Answer)


def test_a_model_is_told_which_chinese_is_meant():
    assert [describe(tag) for tag in ("zh-tw", "zh-CN", "pt-BR")] == [
        "Traditional Chinese as written in Taiwan",
        "Simplified Chinese",
        "Portuguese (Brazil)",
    ]
