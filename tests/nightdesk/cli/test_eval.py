"""The commands that measure the editorial rules."""

import json

import pytest

from nightdesk.cli.b_cubed import b_cubed
from nightdesk.demo.outlets import bundled_outlets
from tests.briefing.editorial import reports as r


def row(report, **more):
    return {"title": report[0], "text": "\n".join(report[1:]), **more}


def saved(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_b_cubed_weighs_each_article_alike():
    score = b_cubed([["a", "a", "b"], ["b"]])
    assert (score.precision, score.recall) == pytest.approx((2 / 3, 3 / 4))


def test_labelled_articles_are_grouped_and_scored(shell):
    stories = [story for outlet in bundled_outlets() for story in outlet.stories if "Skerry" in story.paragraphs[0]]
    stories.append(bundled_outlets()[0].stories[-1])
    rows = [
        {"id": n, "title": story.title, "text": "\n".join(story.paragraphs), "event": [7, "7", 7, "other"][n]}
        for n, story in enumerate(stories)
    ]
    file = shell.home / "articles.jsonl"
    file.write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)))
    result = shell.json("eval", "events", file)
    assert (sorted(map(sorted, result["clusters"])), result["b_cubed"]["f1"]) == ([[0, 1, 2], [3]], 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"id": 1, "title": "", "text": ""}\n{"id": 2, "title": ""}', "line 2: text"),
        (b'{"id": 1, "title": "", "text": ""}\n' * 2, "line 2: the id 1 is used twice"),
        (b"[\n{}\n]", "line 1: each line should be one whole JSON object"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_row_is_named(shell, content, cause):
    (shell.home / "rows.jsonl").write_bytes(content)
    assert cause in shell("eval", "events", shell.home / "rows.jsonl", status=2).stderr


def test_each_article_is_judged_for_each_subject(shell):
    reports = {"bridge": r.BRIDGE, "retold": r.BRIDGE_RETOLD, "comet": r.COMET, 7: r.BAKERY}
    articles = saved(shell.home / "articles.jsonl", [row(report, id=name) for name, report in reports.items()])
    asked = [
        {"name": "sky", "about": "Comets and astronomers"},
        {"name": "bees", "about": "Beekeeping", "examples": []},
        {"name": "taught", "about": "Roadworks", "examples": ["bridge"]},
    ]
    subjects = saved(shell.home / "subjects.jsonl", asked)
    verdicts = shell.json("eval", "subjects", articles, subjects)
    included = {name: {each["id"] for each in rows if each["included"]} for name, rows in verdicts.items()}
    assert included == {"sky": {"comet"}, "bees": set(), "taught": {"bridge", "retold"}}
    assert {each["id"] for each in verdicts["sky"]} == set(reports)
    assert r.COMET[0] in shell("eval", "subjects", articles, subjects).stdout

    (shell.home / "empty").mkdir()
    refused = shell("eval", "subjects", articles, subjects, "--embeddings", shell.home / "empty", status=2)
    assert "could not be loaded" in refused.stderr
    saved(subjects, [{"name": "sky", "about": "Comets", "examples": ["7", "meteor"]}])
    refused = shell("eval", "subjects", articles, subjects, status=2)
    assert "the example 'meteor' of 'sky' is not an id" in refused.stderr


def test_a_development_is_told_from_a_repeat(shell):
    later = {"vote": r.BRIDGE_VOTE, "copy": r.BRIDGE, "unrelated": r.COMET}
    pairs = [{"id": name, "published": [row(r.BRIDGE)], "later": row(report)} for name, report in later.items()]
    verdicts = shell.json("eval", "developments", saved(shell.home / "pairs.jsonl", pairs))
    assert {each["id"]: each["development"] for each in verdicts} == {"vote": True, "copy": False, "unrelated": True}
