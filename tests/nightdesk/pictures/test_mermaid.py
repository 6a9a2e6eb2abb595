"""Whatever is in a picture, its Mermaid is well formed and within Mermaid's limits."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from briefing.run.graph import GRAPH
from nightdesk.pictures import declared
from nightdesk.pictures.picture import Picture, escaped

HOSTILE = [
    'say "hi"] --> x["y',
    "end",
    "%%{init: {'theme': 'dark'}}%%",
    "`code` **bold** _slanted_ snake_case",
    "<img src=x onerror=alert(1)> &amp; #quot;",
    "two\nlines\r\n\x1b[31m\u202e",
    "要訂購嗎？「是」",
    "direction LR",
    "1. first",
    "- item",
    "$$x^2$$ fa:fa-car \\n",
    "style a fill:#f00; www.example.org",
    "ﬂ°°60¶ß a|b",
]


def test_text_that_means_something_to_mermaid_is_written_as_entities():
    picture = Picture()
    for text in HOSTILE:
        picture.arrow("n1", picture.box(text), text)
    _, *statements = picture.mermaid().split("\n    ")
    assert len(statements) == 2 * len(HOSTILE)
    for statement in statements:
        label = re.fullmatch(r'n\d+\["(.*)"\]|n1 -->\|"(.*)"\| n\d+', statement)
        assert not re.search(
            r'["<>&`*$%#:|\\\n\x1b\u202e]|direction LR|ﬂ°|¶ß', re.sub(r"#\d+;", "", label[1] or label[2])
        )
    assert statements[6] == 'n7["要訂購嗎？「是」"]'
    assert escaped("rank_candidates, 1.5 (a-b)") == "rank_candidates, 1.5 (a-b)"


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_escaping_loses_nothing(text):
    assert re.sub(r"#(\d+);", lambda entity: chr(int(entity[1])), escaped(text)) == text


@pytest.mark.parametrize(("columns", "length", "words"), [(1, 3000, "a"), (60, 15, "a"), (2, 40, "<" * 500)])
def test_too_large_a_picture_keeps_its_ends_and_counts_what_it_leaves_out(columns, length, words):
    picture = Picture(columns=True)
    for column in range(columns):
        picture.begin_group(f"revision {column}")
        last = picture.box("top")
        for _ in range(length):
            picture.arrow(last, last := picture.box(words, words, mark="done"))
    fitted = picture.fitted()
    assert len(fitted.mermaid()) < 50_000
    assert len(fitted.arrows) < 500
    assert (fitted.boxes[0], fitted.boxes[-1]) == (picture.boxes[0], picture.boxes[-1])
    (gap,) = [box for box in fitted.boxes if box.id == "gap"]
    assert gap.lines[1] == f"{columns * length - sum(box.mark == 'done' for box in fitted.boxes):,} done"
    there = {*fitted.groups, *(box.id for box in fitted.boxes)}
    assert all({arrow.start, arrow.end} <= there for arrow in fitted.arrows)


def test_the_declared_graph_has_its_loops_its_gate_and_the_route_of_a_failure():
    picture = declared.draw(GRAPH)
    names = {box.id: "the gate" if box.shape == "gate" else box.lines[0] for box in picture.boxes}
    arrows = {(names[each.start], names[each.end]): each.label for each in picture.arrows}
    assert {ends: label for ends, label in arrows.items() if label} == {
        ("domain_gate", "discover_candidates"): "evidence loop",
        ("rank_candidates", "rank_candidates"): "diversity loop",
        ("recheck_backlog", "extract_evidence"): "backlog loop",
        ("compose_topics", "rank_candidates"): "repair loop",
        ("any node", "finalize_run"): "fails, or leaves nothing to do",
    }
    assert [start for start, end in arrows if end == "publish"] == ["the gate"]
    assert ("review_gate", "the gate") in arrows
