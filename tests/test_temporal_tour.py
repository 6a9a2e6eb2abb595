"""The tour of Temporal's patterns quotes the source as it is."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parent.parent / "docs"
TOUR = (DOCS / "temporal.md").read_text()
EXCERPTS = re.findall(r"(?s)\]\(([^)]+)\):\n\n```python\n(.*?)```", TOUR)
STEPS = re.findall(r"(?m)^\| \d+ \| \[.*?\]\((.*?)\) \| `(\w+)` \|", TOUR)


def occurs_in(source, excerpt):
    """Whole lines in their order, at one indentation. A line of `...` stands for any number of lines."""
    lines = [r"(?:.*\n)*?" if line.strip() == "..." else rf"\1{re.escape(line)}\n" for line in excerpt.splitlines()]
    return bool(re.search(r"(?m)^(?=( *))" + "".join(lines), source))


def test_every_excerpt_names_its_file():
    assert len(EXCERPTS) == TOUR.count("```") // 2 > 0


@pytest.mark.parametrize(("path", "excerpt"), EXCERPTS, ids=[path for path, _ in EXCERPTS])
def test_an_excerpt_occurs_in_the_file_that_it_names(path, excerpt):
    assert occurs_in((DOCS / path).read_text(), excerpt), f"docs/temporal.md quotes {path} as:\n{excerpt}"


def test_an_excerpt_that_has_gone_stale_is_noticed():
    source = "def f():\n    if a:\n        b()\n        c()\n    d()\n"
    assert occurs_in(source, "if a:\n    ...\n    c()\nd()\n")
    stale = ["if a:\n    c()\n", "if a:\n    ...\n    d()\n", "d()\n...\nif a:\n", "b(\n"]
    assert [excerpt for excerpt in stale if occurs_in(source, excerpt)] == []


def test_each_step_of_the_approval_names_a_function_of_its_file():
    assert len(STEPS) == len(re.findall(r"(?m)^\| \d+ \|", TOUR)) > 0
    assert [(path, name) for path, name in STEPS if f"def {name}(" not in (DOCS / path).read_text()] == []
