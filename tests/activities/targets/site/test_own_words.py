"""What the editor adds: an introduction, notes on corrections, sentences, a closing line and a topic."""

import json
from email import message_from_bytes, policy
from email.headerregistry import Address
from html import unescape

import pytest
from lxml import etree, html
from markdown_it import MarkdownIt

from activities.targets.chat.markup import MARKUPS
from activities.targets.git.formats import post
from activities.targets.mail import compose
from activities.targets.outline import outline
from activities.targets.site.views import edition_of, site_of
from briefing.edition import Remark, Sentence
from tests.activities.targets.parcels import BY_MODEL, bilingual, parcel, topic, withdrawal
from tests.support.server import Server


def own(text, **more):
    return Sentence(text=text, quote="", url=None, edited=True, **more)


FIRST, SECOND = topic().sentences
FERRY = topic(sentences=(FIRST, own("We rode it."), SECOND, own("Fares may fall.", why_it_matters=True)))
NOTICE = topic("Office closed", urls=(), sources=(), sentences=(own("We are back on Monday."),))
REMARKS = {
    "intro": Remark(text="Good morning.\n\nA short one today."),
    "corrections": (Remark(text="It carries 300, not 30."), Remark(text="It sailed on Friday, not Monday.")),
}
EDITION = parcel(FERRY, NOTICE, version=3, **REMARKS)
IN_ORDER = [
    *("The editor’s correction", "It carries 300, not 30.", "The editor’s correction", "not Monday."),
    *("From the editor", "Good morning.", "A short one today.", FIRST.text, "We rode it.", SECOND.text),
    *("Why it matters", "Fares may fall.", "The editor’s words", "Office closed", "We are back on Monday."),
]
OWN_SENTENCES = ("We rode it.", "Fares may fall.", "We are back on Monday.")


def out_of_order(text):
    for each in IN_ORDER:
        _, found, text = text.partition(each)
        if not found:
            return each
    return None


def mailed(edition, templates, kind):
    desk = Address("Desk", "desk", "example.org")
    return message_from_bytes(compose(edition, desk, desk, templates), policy=policy.SMTP).get_body(kind).get_content()


async def test_every_page_shows_them_as_the_editors_with_no_footnote_and_outside_any_quotation(desk):
    await desk.publish(EDITION)

    pages = [
        desk.text("index.html"),
        desk.text("2026-12-25.html"),
        json.loads(desk.text("feed.json"))["items"][0]["content_html"],
        etree.parse(desk.site / "feed.xml").findtext(".//{*}content"),
        mailed(EDITION, desk.templates, "html"),
        MarkdownIt().render(post(EDITION)),
    ]
    for page in map(html.fromstring, pages):
        text, quoted = page.text_content(), "".join(each.text_content() for each in page.cssselect("blockquote"))
        assert out_of_order(text) is None
        assert (text.count("The editor’s words"), text.count("Sources")) == (3, 1)
        assert [each for each in IN_ORDER if each in quoted] == [FIRST.text, SECOND.text]
        for sentence in (*OWN_SENTENCES, "Good morning."):
            (paragraph,) = (each for each in page.cssselect("p") if sentence in each.text_content())
            assert (paragraph.text_content().strip(), paragraph.cssselect("a")) == (sentence, [])


@pytest.mark.parametrize("markup", MARKUPS)
def test_a_chat_says_the_same(markup):
    lines = [line for paragraph in outline(EDITION) for line in paragraph]

    assert out_of_order(unescape("\n".join(map(MARKUPS[markup].line, lines))).replace("\\", "")) is None
    after = [lines[at + 1] for at, line in enumerate(lines) if line.text in OWN_SENTENCES]
    assert [(line.text, line.url) for line in after] == [("— The editor’s words", None)] * 3


async def test_a_webhook_has_remarks_only_when_there_are_any(opened):
    with Server() as server:
        for each in (EDITION, parcel(), withdrawal(**REMARKS)):
            await opened(kind="webhook", url=f"{server.url}/hook").send(each)
        full, *bare = (json.loads(request.body)["data"] for request in server.requests)

    assert full["intro"] == {"text": "Good morning.\n\nA short one today.", "translations": {}}
    assert [each["text"] for each in full["corrections"]] == [each.text for each in REMARKS["corrections"]]
    assert full["topics"][0]["sentences"][-1].items() >= {"edited": True, "url": None, "why_it_matters": True}.items()
    assert [list(each) for each in bare] == [["domain", "date", "version", "corrected", "digest", "topics"]] * 2


async def test_a_remark_says_who_translated_it_or_that_nobody_did(desk):
    intro = Remark(text="Good morning.", translations={"zh-TW": "早安。"}, translated_by=BY_MODEL)
    await desk.publish(bilingual(intro=intro, corrections=(Remark(text="It was Friday."),)))

    assert desk.texts(".intro p") == ["Good morning."]
    assert desk.texts(".intro h2, .intro p", "index.zh-tw.html") == ["編輯的話", "早安。", "本則由語言模型譯自英文。"]
    assert desk.texts(".correction", "index.zh-tw.html") == ["編輯更正說明 It was Friday. 這段文字沒有繁體中文版。"]
    assert desk.values(".correction [lang], .intro [lang]", "lang", "index.zh-tw.html") == ["en", "zh-TW"]


@pytest.mark.parametrize(
    ("given", "method"),
    [
        (parcel(intro=REMARKS["intro"]), "Sentences are quoted from their sources unless marked"),
        (parcel(FERRY), "Sentences are quoted from their sources unless marked"),
        (parcel(NOTICE), "This edition is in the editor’s own words."),
    ],
)
def test_readers_are_not_told_that_every_sentence_is_quoted(given, method):
    edition = edition_of(given, site_of(given.briefing))
    assert (edition.method[: len(method)], edition.quoted, edition.edited) == (method, False, True)


async def test_a_withdrawal_leaves_them_in_no_file(desk):
    gone = withdrawal(version=4, **REMARKS)
    await desk.publish(EDITION, gone)

    texts = [*(each.decode() for each in desk.files().values()), post(gone), mailed(gone, desk.templates, "plain")]
    assert [each for each in IN_ORDER if each in "".join(texts)] == []


async def test_a_template_that_knows_only_sourced_topics_still_shows_everything(desk):
    desk.override("briefing.html", '{% for topic in edition.topics %}{% include "topic.html" %}{% endfor %}')
    desk.override(
        "topic.html",
        "<h2>{{ topic.title }}</h2>{{ topic.sources[0].publisher }}{% for passage in topic.passages %}"
        "<p>{{ passage.text }}{{ passage.source.number }} {{ passage.source.byline }} {{ passage.credit }}</p>"
        "{% endfor %}",
    )
    desk.override("index.html", "<ul>{% for topic in edition.topics %}<li>{{ topic.title }}</li>{% endfor %}</ul>")

    await desk.publish(EDITION)

    titles = ["Harbour ferry goes electric", "Office closed"]
    assert desk.texts("h2", "2026-12-25.html") == [*["The editor’s correction"] * 2, "From the editor", *titles]
    paragraphs = desk.texts("main p", "2026-12-25.html")
    assert {f"{each} The editor’s words" for each in (*OWN_SENTENCES, "Good morning.")} <= set(paragraphs)
    assert desk.texts("li") == titles
