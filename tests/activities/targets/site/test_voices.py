"""Whose words a sentence is, as each kind of target shows it."""

import json

import pytest
from lxml import html
from markdown_it import MarkdownIt

from activities.targets.git.formats import post
from activities.targets.outline import outline
from activities.targets.site.views import edition_of, site_of
from briefing.edition import Sentence
from tests.activities.targets.parcels import BY_MODEL, FERRY, bilingual, parcel, topic, translated, written

CHINESE_SOURCE = topic(
    "Ferry sails",
    sentences=(
        Sentence(
            text="It sailed.",
            quote="渡輪啟航了。",
            url=FERRY,
            translations={"zh-TW": "渡輪啟航了。"},
            translated_by={"en": "model"},
        ),
    ),
    quoted_language="zh-TW",
    translations={"zh-TW": "渡輪啟航"},
)
EDITED = translated(
    sentences=(
        Sentence(
            text="Ours.",
            quote="Theirs.",
            url=FERRY,
            edited=True,
            translations={"zh-TW": "我們的。"},
            translated_by=BY_MODEL,
        ),
    )
)
BY_QUILL = "Written by a language model (quill-7b)."


def seen(given, language):
    edition = bilingual(given)
    return edition_of(edition, site_of(edition.briefing, language))


@pytest.mark.parametrize(
    ("given", "language", "credit", "notes", "originals"),
    [
        (translated(), "en", "Harbour Gazette", (), ()),
        (
            translated(),
            "zh-TW",
            "譯自 Harbour Gazette",
            ("本則由語言模型譯自英文。",),
            ("The ferry sailed on Friday.",),
        ),
        (written(), "en", "Based on Harbour Gazette", (BY_QUILL,), ("It sailed at noon.",)),
        (
            written(),
            "ZH-tw",
            "依據 Harbour Gazette",
            ("本則由語言模型（quill-7b）撰寫，並經機器翻譯。",),
            ("It sailed at noon.",),
        ),
        (
            CHINESE_SOURCE,
            "en",
            "Translated from Harbour Gazette",
            ("Translated from Traditional Chinese by a language model.",),
            ("渡輪啟航了。",),
        ),
        (CHINESE_SOURCE, "zh-TW", "Harbour Gazette", (), ()),
        (EDITED, "en", "The editor’s words", (), ("Theirs.",)),
        (EDITED, "zh-TW", "編輯撰寫，模型翻譯", ("本則由語言模型譯自英文。",), ("Theirs.",)),
        (topic(), "zh-TW", "Harbour Gazette", ("本則沒有繁體中文版。",), ()),
        (topic(language="zh-TW"), "en", "Harbour Gazette", ("This topic is not available in English.",), ()),
        (topic(language="zh-TW"), "zh-TW", "Harbour Gazette", (), ()),
        (topic(language="zh-CN"), "zh-TW", "Harbour Gazette", ("本則沒有繁體中文版。",), ()),
        (topic(language="en-GB"), "en", "Harbour Gazette", (), ()),
        (
            translated(language="und"),
            "zh-TW",
            "譯自 Harbour Gazette",
            ("本則由語言模型翻譯。",),
            ("The ferry sailed on Friday.",),
        ),
    ],
)
def test_a_reader_is_told_whose_words_these_are(given, language, credit, notes, originals):
    (shown,) = seen(given, language).topics

    assert [(each.credit, shown.notes, each.originals) for each in shown.passages] == [(credit, notes, originals)]


def put_into_chinese(*translators, title=None, written_by=None, edited=False):
    sentences = [
        Sentence(
            text=f"Line {number}.",
            quote=f"Line {number}." if not written_by else "Theirs.",
            url=FERRY,
            edited=edited,
            translations={"zh-TW": f"第{number}句。"},
            translated_by={"zh-TW": by} if by else {},
        )
        for number, by in enumerate(translators)
    ]
    by = title or translators[0]
    return translated(sentences=sentences, translated_by={"zh-TW": by} if by else {}, written_by=written_by)


@pytest.mark.parametrize(
    ("given", "credits", "notes"),
    [
        (put_into_chinese("editor"), ["編輯譯自 Harbour Gazette"], ("本則由編輯翻譯。",)),
        (put_into_chinese("converter"), ["Harbour Gazette（簡繁轉換）"], ("本則經程式簡繁轉換，用詞未改。",)),
        (put_into_chinese(None), ["譯自 Harbour Gazette"], ("本則為譯文。",)),
        (put_into_chinese(None, edited=True), ["編輯撰寫，經翻譯"], ("本則為譯文。",)),
        (put_into_chinese("editor", edited=True), ["編輯撰寫"], ("本則由編輯翻譯。",)),
        (
            put_into_chinese("model", "editor"),
            ["譯自 Harbour Gazette", "編輯譯自 Harbour Gazette"],
            ("本則由語言模型譯自英文。", "部分內容由編輯翻譯。"),
        ),
        (
            put_into_chinese("editor", title="model"),
            ["編輯譯自 Harbour Gazette"],
            ("本則由語言模型譯自英文。", "部分內容由編輯翻譯。"),
        ),
        (
            put_into_chinese("editor", written_by="quill-7b"),
            ["依據 Harbour Gazette"],
            ("本則由語言模型（quill-7b）撰寫。", "本則由編輯翻譯。"),
        ),
    ],
)
def test_a_translation_is_credited_to_whoever_is_on_record_as_making_it(given, credits, notes):
    (shown,) = seen(given, "zh-TW").topics

    assert ([each.credit for each in shown.passages], shown.notes) == (credits, notes)


def test_a_topic_that_was_only_taken_to_be_in_the_policys_language_is_no_translation():
    assert seen(topic(quoted_language="und"), "en").topics[0].notes == ()


@pytest.mark.parametrize(
    ("written_in", "page", "notes"),
    [("sr", "sr-Cyrl", 0), ("sr", "sr-Latn", 1), ("zh-TW", "zh-Hant-HK", 0), ("zh-CN", "zh_TW", 1), ("pt", "pt-BR", 0)],
)
def test_a_reader_is_told_that_a_topic_is_untranslated_only_in_another_language_or_script(written_in, page, notes):
    edition = parcel(topic(language=written_in), other_languages=(page,))
    assert len(edition_of(edition, site_of(edition.briefing, page)).topics[0].notes) == notes


async def test_no_output_credits_a_model_with_the_editors_translation(desk):
    edition = parcel(put_into_chinese("editor").in_language("zh-TW"), language="zh-TW")
    await desk.publish(edition)

    outputs = [*map(desk.text, ("index.html", "feed.xml", "feed.json")), post(edition), str(outline(edition))]
    assert {("由編輯翻譯" in each, "模型" in each) for each in outputs} == {(True, False)}


def test_a_model_cannot_make_a_quotation_of_half_a_sentence():
    half = Sentence(text="the ferry is unsafe.", quote="The port denied that the ferry is unsafe.", url=FERRY)
    whole = Sentence(text="It sailed.", quote="It sailed.", url=FERRY)

    (shown,) = seen(topic(sentences=(half, whole), written_by="quill-7b"), "en").topics

    assert [passage.voice for passage in shown.passages] == ["written", "quoted"]


def test_an_edit_does_not_make_the_method_call_a_models_sentences_quoted():
    mixed = written(sentences=(*written().sentences, *EDITED.sentences))

    assert seen(mixed, "en").method.startswith("Sentences rest on their sources unless marked")
    assert seen(EDITED, "en").method.startswith("Sentences are quoted from their sources unless marked")


async def test_only_the_sources_words_are_a_quotation_and_they_keep_their_language(desk):
    edition = parcel(CHINESE_SOURCE, written())
    await desk.publish(edition)

    entry = json.loads(desk.text("feed.json"))["items"][0]["content_html"]
    for page in (desk.page(), html.fromstring(entry), html.fromstring(MarkdownIt().render(post(edition)))):
        quoted = " ".join(each.text_content() for each in page.cssselect("blockquote"))
        assert [text in quoted for text in ("渡輪啟航了。", "It sailed at noon.")] == [True, True]
        assert [text in quoted for text in ("It sailed.", "A new ferry is running.")] == [False, False]
        assert page.xpath("//*[text()='渡輪啟航了。']/ancestor-or-self::*[@lang][1]/@lang") == ["zh-TW"]
        assert BY_QUILL in page.text_content()


def test_plain_text_says_the_same():
    assert [line.text for line in outline(parcel(written()))[1]] == [
        "Ferry sails",
        BY_QUILL,
        "A new ferry is running.",
        "— Based on Harbour Gazette",
        "The source’s words: “It sailed at noon.”",
    ]


async def test_a_models_name_a_quote_and_its_language_stay_text(desk):
    markup = '"><script>{0} {{ 7 * 7 }} *a* [b](c)'
    sentence = Sentence(text="It ran.", quote=markup, url=FERRY)
    edition = parcel(topic(sentences=(sentence,), written_by=markup, quoted_language=markup))
    await desk.publish(edition)

    for page in (desk.page(), html.fromstring(MarkdownIt().render(post(edition)))):
        assert page.cssselect("script") == []
        assert page.text_content().count(markup) == 2
    assert "{{" not in post(edition)
