from datetime import UTC, datetime

import pytest

from briefing.edition import Sentence, Topic
from briefing.editorial.checks import verify
from briefing.news import Article

BRIBES = "the harbour master took bribes from a dredging contractor"


def verdict_on(quote, text, title="Harbour dispute", language="en"):
    article = Article(url="u", title=title[:15], text=quote, publisher="P", fetched_at=datetime(2026, 3, 2, tzinfo=UTC))
    sentences = (Sentence(text=text, quote=quote, url="u"),)
    return verify(
        Topic(id="x", title=title, urls=("u",), sources=(), language=language, sentences=sentences), {"u": article}
    )


@pytest.mark.parametrize(
    "quote",
    [
        f"Posts on social media falsely said that {BRIBES}.",
        f"A rumour that {BRIBES} spread on Monday.",
        f"A rival claimed that {BRIBES}.",
        "Prosecutors accused the harbour master of taking bribes from a dredging contractor.",
    ],
)
def test_what_a_source_frames_as_a_rumour_or_a_claim_is_not_stated_as_fact(quote):
    assert any("states as fact" in fault for fault in verdict_on(quote, f"{BRIBES.capitalize()}.").faults)
    assert verdict_on(quote, quote).faults == ()


def test_nor_in_chinese_nor_in_a_title():
    quote = "網傳港務長收受疏浚廠商賄款，市府已出面闢謠。"
    verdict = verdict_on(quote, "港務長收受疏浚廠商賄款。", "港務爭議", "zh-TW")
    assert verdict.faults == ("Sentence 1 states as fact what its quote introduces with “網傳”.",)
    quote = f"Posts falsely said that {BRIBES}."
    assert (
        "The title states as fact" in verdict_on(quote, quote, "Harbour master took bribes from contractor").faults[0]
    )


def test_what_stands_outside_a_claim_may_be_told_without_it():
    quote = f"The council suspended all dredging in the east dock on Monday after a rival claimed that {BRIBES}."
    assert verdict_on(quote, "The council suspended all dredging in the east dock on Monday.").faults == ()


def test_a_dropped_condition_or_a_graver_turn_is_for_the_editor_to_check():
    quote = "If the sea wall fails, the lower town will be flooded within an hour."
    assert "the “If”" in verdict_on(quote, "The lower town will be flooded within an hour.").doubts[0]
    quote = "Police arrested the harbour master on Friday over bribes from a dredging contractor."
    assert "tells of a verdict" in verdict_on(quote, quote, "Harbour master convicted over bribes").doubts[0]
