"""A domain's own templates."""

import re
from pathlib import Path

import pytest

from activities.targets.base import NotDelivered
from tests.activities.targets.parcels import parcel, topic


async def test_the_example_in_the_docs_extends_the_built_in_layout(desk):
    docs = (Path(__file__).parents[4] / "docs/site.md").read_text(encoding="utf-8")
    desk.override("layout.html", re.search(r"```jinja\n(.*?)```", docs, re.DOTALL)[1])

    await desk.publish(parcel())

    assert desk.texts(".colophon p")[-1] == "Harbour Daily is made by the port's newsroom."
    assert desk.texts(".topic h2") == ["Harbour ferry goes electric"]


async def test_a_style_sheet_can_add_to_the_built_in_one_without_a_restart(desk):
    await desk.publish(parcel())
    built_in = desk.text("style.css")
    desk.override("style.css", '{% include "builtin/style.css" %}\nh1 { color: teal; }')

    await desk.publish(parcel(version=2))

    assert desk.text("style.css") == built_in + "h1 { color: teal; }"


async def test_a_custom_template_escapes_text_and_is_given_no_unsafe_link(desk):
    desk.override("topic.html", '{% include "part.txt" %}')
    desk.override("part.txt", '<h2><a href="{{ topic.sources[0].url or "" }}">{{ topic.title }}</a></h2>')

    await desk.publish(parcel(topic("<b>Ferry</b>", url="javascript:alert(1)")))

    assert '<h2><a href="">&lt;b&gt;Ferry&lt;/b&gt;</a></h2>' in desk.text("index.html")


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("index.html", "<p>\n{% if %}", 2, "Expected an expression"),
        ("layout.html", "<p>\n\n{% endblock %}", 3, "unknown tag 'endblock'"),
        ("topic.html", "<p>\n{{ topic.titel }}", 2, "no attribute 'titel'"),
        ("feed-entry.html", "{{ 1 / 0 }}", 1, "division by zero"),
        ("month.html", '\n{% include "gone.html" %}', 2, "there is no template gone.html"),
        ("layout.html", '{% extends "layout.html" %}', 1, "builtin/<name>"),
    ],
)
async def test_a_broken_template_is_named_and_leaves_the_site_untouched(desk, name, text, line, cause):
    await desk.publish(parcel())
    before = desk.modified()
    desk.override(name, text)

    refusal = await desk.target.send(parcel(version=2))

    assert isinstance(refusal, NotDelivered)
    assert refusal.detail.startswith(f"the template {name}, line {line}, is broken: ")
    assert cause in refusal.detail
    assert desk.modified() == before
