import pytest

from briefing.edition import Sentence
from briefing.editorial.checks.topic import faults
from briefing.editorial.topics.quoted import compose
from tests.briefing.editorial import reports as r

ARTICLES = r.day(a=r.BRIDGE, b=r.COMET)
A, B = ARTICLES


def saying(quote, url=A, text="A sentence."):
    return {"sentences": (Sentence(text=text, quote=quote, url=url),)}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, []),
        ({"title": " ", "sentences": ()}, ["The topic has no title.", "The topic has no sentences."]),
        (saying(" "), ["Sentence 1 has no quote."]),
        (saying(r.BRIDGE[1], text=""), ["Sentence 1 has no text."]),
        (saying(r.BRIDGE[2].replace("14", "41")), [f"Sentence 1 has a quote that does not occur in {A}."]),
        (saying(r.COMET[1], B), [f"Sentence 1 cites {B}, which is not one of the topic's articles."]),
        (saying("Gone.", "lost") | {"urls": ("lost",)}, ["Sentence 1 cites lost, whose text is not stored."]),
    ],
)
def test_each_fault_is_named(change, expected):
    assert faults(compose(r.event("a"), ARTICLES).model_copy(update=change), ARTICLES) == expected
