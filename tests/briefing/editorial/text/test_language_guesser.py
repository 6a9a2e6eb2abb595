"""The lines in lines_by_language.tsv are model-written and model-labelled."""

import subprocess
import sys
from pathlib import Path

import pytest

from briefing.editorial.checks import translation_faults
from briefing.editorial.checks.language import language_fault
from briefing.editorial.text import is_another_language, language_of, may_be_in

_ROWS = Path(__file__).with_name("lines_by_language.tsv").read_text(encoding="utf-8").splitlines()
LINES = [tuple(row.split("\t")) for row in _ROWS]


def all_in(tag):
    return " ".join(line for its, line in LINES if its == tag)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The council said that the bridge will close in June.", "en"),
        ("THE COUNCIL SAID THAT THE BRIDGE WILL CLOSE IN JUNE.", "en"),
        ("Уряд не планує підвищувати податки на пальне в цьому році.", "uk"),
        ("Правительство не планирует повышать налоги на топливо в этом году.", "ru"),
        ("Лучка управа је саопштила да ће северни кеј поново бити отворен у понедељак.", "sr"),
        ("Ҳукумат келаси йилдан бошлаб энг кам иш ҳақини оширишга қарор қилди.", "uz-Cyrl"),
        ("縣政府宣布，OpenRiver 系統將於六月啟用。", "zh-TW"),
        ("台積電高雄廠量產", "zh-TW"),
        ("县政府宣布，大桥将于六月关闭。", "zh-CN"),
        ("今天天空不太好看。", "zh"),
        ("市議会は橋を閉鎖すると発表しました。", "ja"),
        ("経済産業省は半導体製造装置輸出管理強化策を発表。", "ja"),
        ("衆院予算委員会、来年度予算案可決", "ja"),
        ("시의회는 다리를 폐쇄한다고 밝혔다.", "ko"),
        ("Der Rat hat die Brücke für den Verkehr gesperrt.", "de"),
        ("Le conseil a fermé le pont pour les travaux dans la ville.", "fr"),
        ("Kaupunginvaltuusto sulkee sillan kesäkuussa.", "fi"),
        ("The Bundesamt für Sicherheit in der Informationstechnik issued a warning.", "und"),
        ("Lula da Silva Visits São Paulo Favela", "und"),
        ("Bridge closed", "und"),
        ("12:30 | 4,100 | +0.3% | 2026-03-02\x00\ud800", "und"),
        ("", "und"),
    ],
)
def test_the_language_is_named_only_when_it_can_be_told(text, language):
    assert language_of(text) == language


def test_no_correct_line_fails_the_check_of_its_language():
    assert [(tag, line) for tag, line in LINES if language_fault(line, tag, source=line)] == []


@pytest.mark.parametrize(
    ("written", "wanted", "name"),
    [
        ("ru", "uk", "Ukrainian"),
        ("uk", "ru", "Russian"),
        ("ru", "sr-Cyrl", "Serbian"),
        ("sr-Latn", "sr-Cyrl", "Serbian"),
        ("sr-Cyrl", "sr_Latn", "Serbian"),
        ("it", "pt-BR", "Portuguese"),
        ("de", "nb", "Norwegian Bokmål"),
        ("fa", "ar", "Arabic"),
        ("zh-TW", "ja", "Japanese"),
        ("ja", "zh-Hant-HK", "Traditional Chinese"),
        ("en", "mi", "Māori"),
    ],
)
def test_a_sentence_in_another_language_or_script_fails(written, wanted, name):
    sentence = next(line for tag, line in LINES if tag == written)
    assert language_fault(sentence, wanted) == f"is not in {name}"


def test_a_ukrainian_translation_of_russian_passes():
    russian, ukrainian = ([line for tag, line in LINES if tag == each] for each in ("ru", "uk"))
    assert translation_faults(russian, ukrainian, "uk") == []


def test_serbian_in_latin_letters_is_not_named_for_a_neighbour_and_may_be_what_is_wanted():
    text = all_in("sr-Latn")
    assert (language_of(text), may_be_in(text, "sr-Latn"), may_be_in(text, "en")) == ("und", True, False)


def test_a_language_that_the_guesser_lacks_is_not_ruled_out_by_a_neighbour():
    assert not is_another_language(all_in("zh-TW"), "yue")
    assert not is_another_language(all_in("en"), "und")


@pytest.mark.thorough
def test_the_model_is_loaded_by_a_guess_and_not_by_imports_or_the_work_of_an_approval():
    program = """
import sys, starter, worker, nightdesk.console.app
from briefing.editorial import checks, text
from briefing.editorial.events import stories
from briefing.news import Article, Event

article = Article.model_construct(title="Brücke gesperrt", text="Der Rat hat die Brücke gesperrt. " * 9, basis="page")
event, articles = Event(id="bridge", urls=("url",)), {"url": article}
assert stories.link([event], articles, [stories.remember(event, articles)]).left_out
print("py3langid" in sys.modules, text.language_of(""), "py3langid" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False und True\n"
