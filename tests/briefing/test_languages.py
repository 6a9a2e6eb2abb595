from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langcodes import Language

from briefing import languages
from briefing.languages import accepted, best_match, describe, find, is_tag, locale_of, name_of, subtags, will_do


@pytest.mark.parametrize(
    ("tag", "parts", "locale", "name", "prompt"),
    [
        ("sr-Cyrl", ("sr", "Cyrl", None), "sr_Cyrl", "српски", "Serbian (Cyrillic)"),
        ("sr", ("sr", "Cyrl", None), "sr_Cyrl", "српски", "Serbian (Cyrillic)"),
        ("sr-Latn", ("sr", "Latn", None), "sr_Latn", "srpski", "Serbian (Latin)"),
        ("sr-ME", ("sr", "Latn", "ME"), "sr_Latn_ME", "srpski", "Serbian (Latin, Montenegro)"),
        ("zh-Hant-HK", ("zh", "Hant", "HK"), "zh_Hant_HK", "繁體中文", "Traditional Chinese as written in Hong Kong"),
        ("zh_TW", ("zh", "Hant", "TW"), "zh_Hant_TW", "繁體中文", "Traditional Chinese as written in Taiwan"),
        ("zh", ("zh", None, None), "zh", "中文", "Chinese"),
        ("PT-br", ("pt", "Latn", "BR"), "pt_BR", "português", "Portuguese (Brazil)"),
        ("de-u-co-phonebk", ("de", "Latn", None), "de", "Deutsch", "German"),
        ("en-GB-GB", ("en", "Latn", None), "en", "English", "English"),
        ("ru-Latn", ("ru", "Latn", None), "ru", "русский", "the language whose BCP 47 tag is ru-Latn"),
        ("qaa", ("qaa", None, None), "None", "qaa", "the language whose BCP 47 tag is qaa"),
        ("und", ("und", None, None), "None", "und", "the language whose BCP 47 tag is und"),
    ],
)
def test_a_tag_has_one_meaning(tag, parts, locale, name, prompt):
    assert (subtags(tag), str(locale_of(tag)), languages.own_name(tag), describe(tag)) == (parts, locale, name, prompt)


def test_a_language_has_a_direction_and_a_name_in_others():
    assert [locale_of(tag).text_direction for tag in ("ar", "iw", "pa-PK", "pa")] == ["rtl", "rtl", "rtl", "ltr"]
    assert [name_of("uk"), name_of("uk", "zh_TW"), name_of("und")] == ["Ukrainian", "烏克蘭文", None]


def test_only_a_well_formed_tag_of_a_language_is_a_tag():
    assert all(map(is_tag, ["en", "zh_TW", "sr-Latn-RS", "es-419", "de-1996", "qaa"]))
    assert not any(map(is_tag, ["", "english", "zh-TW-Hant", "en-", "en\n", "*", "und", "x-mine", "../en", "中文"]))


def test_a_tag_is_found_however_it_is_spelt():
    among = ["zh-tw", "he", "sr-Latn"]
    assert [find(tag, among) for tag in ("ZH_TW", "iw", "sr-latn", "sr", "zh")] == [*among, None, None]


@pytest.mark.parametrize("pair", ["en en-GB", "pt pt-BR", "sr sr-Cyrl", "zh_TW zh-Hant-HK", "zh zh-TW", "no nb"])
def test_a_language_will_do_for_its_regions(pair):
    one, other = pair.split()
    assert (will_do(one, other), will_do(other, one)) == (True, True)


@pytest.mark.parametrize("pair", ["sr-Latn sr-Cyrl", "sr-Latn sr", "zh-CN zh_TW", "uk ru", "hr bs", "da nb", "und en"])
def test_another_script_or_a_neighbour_will_not_do(pair):
    one, other = pair.split()
    assert (will_do(one, other), will_do(other, one)) == (False, False)


@pytest.mark.parametrize(
    ("header", "best"),
    [
        ("zh-Hant-HK,en;q=0.8", "zh-TW"),
        ("zh-CN", "zh-TW"),
        ("sr-RS", "sr-Cyrl"),
        ("sr-ME", "sr-Latn"),
        ("pt-AO", "pt-PT"),
        ("fr, en;q=0.5, zh_TW; Q=0.9", "zh-TW"),
        ("zh;q=0, en;q=0.1", "en"),
        ("zh;q=much, zh-TW;q=nan, ;, en-GB", "en"),
        ("zha, fr, *", None),
        ("", None),
    ],
)
def test_a_browser_gets_the_best_that_is_offered(header, best):
    assert best_match(accepted(header), ["en", "sr-Latn", "sr-Cyrl", "pt-BR", "pt-PT", "zh-TW"]) == best


@given(
    st.lists(st.sampled_from(["en", "zh", "x", "u", "i", "und", "Hant", "TW", "419", "", "é"]) | st.text(max_size=9))
)
def test_any_text_can_be_read_as_a_tag(parts):
    tag = "-".join(parts)
    assert (find(tag, [tag]), best_match([tag], [tag]), will_do(tag, tag)) == (tag, tag, True)
    assert describe(tag)
    assert all(map(is_tag, accepted(tag)))


@pytest.mark.parametrize(
    ("ask", "answer"),
    [
        (lambda: best_match(["en"], ["qtz", "en"]), "en"),
        (lambda: subtags("kk-IS").script, "Cyrl"),
    ],
)
def test_a_thread_may_ask_about_a_tag_that_another_is_just_reading(ask, answer, monkeypatch):
    narrowed, others = Language._filter_attributes, []

    def interrupted(language, keys):
        if getattr(language, "_broader", None) and not others:
            others.append(None)
            others[0] = threads.submit(ask)
            wait(others, 0.05)
        return narrowed(language, keys)

    best_match(["en"], ["en"])  # So that the new tag is the only one to be read.
    monkeypatch.setattr(Language, "_filter_attributes", interrupted)
    with ThreadPoolExecutor(1) as threads:
        assert (ask(), others[0].result()) == (answer, answer)
