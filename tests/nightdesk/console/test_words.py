import re
from datetime import UTC, datetime, timedelta

import pytest
from babel.messages.pofile import read_po
from jinja2 import Environment

from activities.delivery import addresses
from briefing.failure import BadInput, Failure
from briefing.ids import begun_or_next
from briefing.messages import unverified
from briefing.run.status import RunStatus
from briefing.sources import access_note
from nightdesk.console.renderer import TEMPLATES
from nightdesk.console.words import CATALOGUES, LANGUAGES, language_for, words_in
from settle import effects
from store.stops import Stop
from tests.nightdesk.console.visitors import tree
from tests.workflows.newsroom import on_sqlite

remark = words_in("zh-TW").remark


@pytest.mark.parametrize("language", [each for each in LANGUAGES if each != "en"])
def test_a_catalogue_has_exactly_the_words_of_the_templates_with_their_blanks(language):
    extract = Environment(extensions=["jinja2.ext.i18n"]).extract_translations
    found = [message for page in TEMPLATES.iterdir() for _, _, message in extract(page.read_text())]
    with (CATALOGUES / f"{language}.po").open("rb") as file:
        messages = [each for each in read_po(file) if each.id]

    assert {each.id for each in messages if not each.context} == {m if isinstance(m, str) else m[0] for m in found}
    for each in messages:
        assert each.string
        assert {*re.findall(r"%\(\w+\)s|{\w+}", each.string)} == {*re.findall(r"%\(\w+\)s|{\w+}", each.id)}, each.id


def test_every_status_and_gap_has_its_words(request):
    labels = (TEMPLATES / "labels.html").read_text()
    assert [each for each in (*RunStatus, *effects.Status) if f'"{each}": _(' not in labels] == []
    table = (request.config.rootpath / "docs/commands.md").read_text().partition("| Gap | Means |")[2]
    gaps = [name for line in table.splitlines()[2:] for name in re.findall(r"`(\w+)`", line.split("|")[1])]
    assert len(gaps) > 15
    assert [(each, tag) for each in gaps for tag in LANGUAGES if words_in(tag).remark(each) == each] == []


def test_a_remark_is_translated_but_not_the_words_of_people_in_it():
    assert remark("rejected by viewer: a worker") == "viewer 退回：a worker"
    assert remark("a gap: source_failed") == "有缺漏：有來源讀取失敗"
    assert (remark("9 articles"), remark("9 full articles")) == ("9 篇文章", "9 full articles")
    assert remark(access_note([None, Failure(error_class="policy_violation", detail="403")])) == (
        "最近 2 篇文章中，網站擋下了 1 篇：403"
    )
    assert remark("something {new}") == "something {new}"


def test_the_reasons_for_a_hold_a_refusal_or_an_unfinished_withdrawal_are_translated_whole(today):
    def stop(kind, reason=None):
        return str(Stop(kind=kind, domain="", by="Nightdesk", at=datetime.now(UTC), reason=reason))

    with pytest.raises(BadInput) as too_late:
        begun_or_next(today + timedelta(days=2), today)
    for stored in (
        stop("restore"),
        stop("copy"),
        stop("copy", "the original was /1 on 2"),
        str(too_late.value),
        f"rejected by {unverified('7')}: 8",
        f"1 has not got it: address 2: at an earlier address, {addresses._GONE}",
        "a model wrote “1”, and the entailment model does not find “2” in its evidence",
    ):
        assert not re.search("[a-z]", re.sub("`.*?`", "", remark(stored))), stored


@pytest.mark.parametrize(
    ("chosen", "accepted", "spoken"),
    [(None, "fr, zh-Hant;q=0.8, en;q=0.5", "zh-TW"), ("en", "zh-TW", "en"), ("xx", "", "en")],
)
def test_the_reader_s_choice_comes_before_the_browser_s(chosen, accepted, spoken):
    assert language_for(chosen, accepted) == spoken


@pytest.mark.thorough
@on_sqlite
async def test_a_real_draft_s_reasons_are_in_chinese_and_every_control_has_a_name(room, door):
    draft = await room.draft()
    for stored in (*draft.review.reasons, *(each.reason for each in draft.left_out)):
        assert not re.search("[a-z]", remark(stored)), stored

    reader = await door.signed_in(await door.add("editor", "admin"), **{"Accept-Language": "zh-TW"})
    here = f"/runs/{draft.run_id}"
    for address in (
        "/",
        "/runs",
        here,
        f"{here}/review",
        "/deliveries",
        "/sources",
        "/stops",
        "/metrics",
        "/users",
        "/account",
    ):
        page = tree(await reader.get(address))
        assert (page.get("lang"), len(page.xpath("//h1"))) == ("zh-TW", 1), address
        assert (
            page.xpath("(//input[not(@type='hidden' or @hidden)] | //select | //textarea)[not(ancestor::label)]") == []
        )
        assert page.xpath("(//button | //a | //summary)[not(normalize-space())]") == []
        ids = page.xpath("//@id")
        assert len(ids) == len({*ids, *page.xpath("//@aria-describedby | //@aria-labelledby")}), address
