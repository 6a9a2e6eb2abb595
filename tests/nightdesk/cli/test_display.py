from types import SimpleNamespace

from briefing.edition import Citation, Sentence, Topic
from briefing.run.status import RunStatus
from nightdesk.cli.display import run_display

URL = "https://example.org/a"


def shown(capsys, text, *more):
    sentences = [Sentence(text=each, quote=each, url=URL) for each in (text, *more)]
    sources = [Citation(url=URL, title="", publisher=text)]
    topic = Topic(id="a", title=text, language="und", urls=(URL,), sources=sources, sentences=sentences)
    nothing = dict.fromkeys(("sources", "flags", "gaps", "effects", "refusals", "versions", "revisions", "review"), ())
    nothing |= {"notes": (), "model_calls": (), "near_misses": None, "advice": {}, "age_days": {}}
    run_display.run(
        SimpleNamespace(
            run_id="run", status=RunStatus.CANCELLED, ending=text, topics=[topic], loops={}, masthead=None, **nothing
        )
    )
    return capsys.readouterr().out


def test_a_long_chinese_sentence_is_shown_whole(capsys):
    sentence = "潮汐發電機組週二首度併入電網" * 12 + "。"
    assert f"“{sentence}”" in "".join(shown(capsys, sentence).split())


def test_a_sentence_has_the_number_that_an_edit_takes_and_then_its_source(capsys):
    assert "1) “Ferries run.” [1]" in (text := shown(capsys, "Ferries run.", "Buses do not."))
    assert "2) “Buses do not.” [1]" in text


def test_a_sources_words_are_neither_markup_nor_terminal_commands(capsys):
    assert shown(capsys, "[red]:smile:[/nope]\x1b[2J").count("[red]:smile:[/nope]�[2J") == 4
