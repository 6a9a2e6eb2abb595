"""An editor's changes to the draft itself."""

from datetime import timedelta
from html import unescape

import pytest

from briefing.run.status import RunStatus
from nightdesk.demo.outlets import Story
from tests.support.world import BATTERY, SOLAR, TIDAL
from tests.workflows.newsroom import told


def ids(run):
    return [topic.id for topic in run.topics]


@pytest.mark.thorough
async def test_an_edit_redoes_no_reading_or_writing_and_is_published_as_the_editors(room, hook):
    first = await room.draft()
    (battery,) = told(first, BATTERY)
    second = await room.edit(first, battery, title="The lights stayed on", sentence=2, text="It held for <94> minutes.")

    (edited,) = told(second, BATTERY)
    assert (edited.id, edited.title) == (battery.id, "The lights stayed on")
    assert edited.sentences[1] == battery.sentences[1].model_copy(
        update={"text": "It held for <94> minutes.", "edited": True}
    )
    revision = second.revisions[0]
    assert [each.node for each in revision.reused] == [
        "discover_candidates",
        "resolve_sources",
        "extract_evidence",
        "normalize_events",
        "domain_gate",
        "recheck_backlog",
        "compose_topics",
    ]
    assert sum(each.steps_done for each in revision.redone) == 0
    assert {each.node: each.why for each in revision.redone}["package_output"] == "edits changed"

    await room.approve(second)
    assert hook.received[0]["topics"] == second.model_dump(mode="json")["topics"]
    page = (room.workspace.home / "site/coast/index.html").read_text()
    assert ("The editor’s words" in page, "<94>" in page, "<94>" in unescape(page)) == (True, False, True)


@pytest.mark.thorough
async def test_an_edit_stays_with_its_topic_while_its_articles_and_the_ranking_change(room, policy):
    draft = await room.draft()
    (tidal,) = told(draft, TIDAL)
    quoted = tidal.sentences[0].url
    await room.edit(draft, tidal, title="First power", sentence=1, text="The array is on.")
    policy.set(topics=1)
    draft = await room.revise(drop=[url for url in tidal.urls if url != quoted], reload=True)
    (topic,) = draft.topics
    assert (topic.id, topic.title, topic.urls) == (tidal.id, "First power", (quoted,))
    assert (topic.sentences[0].text, draft.flags) == ("The array is on.", ())


@pytest.mark.thorough
async def test_an_edited_sentence_goes_with_its_evidence_and_the_editor_is_told(room):
    draft = await room.draft()
    (tidal,) = told(draft, TIDAL)
    await room.edit(draft, tidal, title="First power", sentence=1, text="The array is on.")
    draft = await room.revise(drop=[tidal.sentences[0].url])
    (topic,) = told(draft, TIDAL)
    assert (topic.title, [sentence for sentence in topic.sentences if sentence.edited]) == ("First power", [])
    assert ["The array is on." in flag for flag in draft.flags] == [True]


@pytest.mark.thorough
async def test_moving_swapping_and_dropping_topics(room):
    draft = await room.draft()
    first, second, third = draft.topics
    draft = await room.edit(draft, third, position=1, title="Now the lead")
    assert ids(draft) == [third.id, first.id, second.id]

    runner_up = next(each for each in draft.left_out if each.runner_up)
    draft = await room.edit(draft, third, swap=runner_up.id)
    assert (ids(draft), draft.topics[0].urls) == ([runner_up.id, first.id, second.id], runner_up.urls)

    draft = await room.edit(draft, first, drop=True)
    assert (ids(draft), draft.gaps) == ([runner_up.id, second.id], ())

    draft = await room.edit(draft, second, swap=third.id)
    assert [topic.title for topic in draft.topics][1:] == ["Now the lead"]
    assert (await room.approve(draft)).status is RunStatus.COMPLETED


async def test_an_edit_that_cannot_be_made_leaves_the_request_open(room):
    draft = await room.draft()
    (solar,) = told(draft, SOLAR)
    for edit, cause in [
        ({"topic": "9", "title": "x"}, "no topic '9'"),
        ({"topic": solar.id, "sentence": 9, "text": "x"}, "no sentence 9"),
        ({"topic": solar.id, "position": 0}, "no position 0"),
        ({"topic": solar.id, "swap": draft.topics[0].id}, "was left out"),
    ]:
        assert cause in (await room.answer(draft, "edit", edit=edit)).detail
    assert (await room.show()).review == draft.review


@pytest.mark.thorough
@pytest.mark.parametrize("slip", [{"about": "Medieval pottery"}, {"allow_private_hosts": False}])
async def test_a_change_that_ends_the_run_loses_no_edit_and_no_drop(room, policy, outlets, slip):
    draft, retracted = await room.draft(), f"{outlets[1].url}/cinder-quay-battery"
    await room.edit(draft, told(draft, TIDAL)[0], title="First power")
    await room.revise(drop=[retracted])
    policy.set(**slip)
    assert (await room.revise(reload=True)).status.ended
    policy.set(about=None, allow_private_hosts=True, review={"mode": "optional"})
    again = await room.draft() if "about" in slip else await room.revise(reload=True)
    assert (again.status, told(again, TIDAL)[0].title) == (RunStatus.WAITING_FOR_HUMAN, "First power")
    assert retracted not in [candidate.url for candidate in again.candidates]


@pytest.mark.thorough
async def test_a_sentences_edit_holds_whichever_outlet_carries_the_same_copy(room, outlets):
    wire = [Story("wire", outlets[0].stories[0].title, outlets[0].stories[0].paragraphs)]
    for outlet in outlets:
        outlet.publish(room.today, wire)
    draft = await room.draft()
    (topic,) = draft.topics
    draft = await room.edit(draft, topic, sentence=2, drop=True)
    edited = await room.edit(draft, topic, sentence=1, text="Mine.")
    moved = await room.revise(drop=[topic.sentences[0].url])
    assert [each.text for each in moved.topics[0].sentences] == [each.text for each in edited.topics[0].sentences]
    assert (moved.topics[0].sentences[0].url in moved.topics[0].urls, moved.flags) == (True, ())


@pytest.mark.thorough
async def test_swapping_a_dropped_topic_back_in_leaves_its_place_empty(room):
    draft = await room.draft()
    first, second, third = draft.topics
    draft = await room.edit(await room.edit(draft, first, drop=True), second, swap=first.id)
    assert ids(draft) == [first.id, third.id]


@pytest.mark.thorough
async def test_another_dates_approval_takes_out_only_what_it_published(room, outlets):
    for outlet in outlets:
        outlet.publish(room.today - timedelta(1))
    yesterday, today = await room.draft(room.today - timedelta(1)), await room.draft()
    await room.approve(yesterday)
    redrafted = await room.rested()
    assert {topic.urls for topic in redrafted.topics} == {each.urls for each in today.left_out if each.runner_up}


@pytest.mark.thorough
async def test_a_published_typo_is_mended_by_reopening_and_leaving_it_makes_no_version(room, hook):
    draft = await room.draft()
    await room.approve(await room.edit(draft, draft.topics[0], title="Tpyo"))
    assert ((await room.approve(await room.revise(reopen=True))).status, len(hook.received)) == (RunStatus.COMPLETED, 1)
    await room.approve(await room.edit(await room.revise(reopen=True), draft.topics[0], title="Typo"))
    assert [sent["topics"][0]["title"] for sent in hook.received] == ["Tpyo", "Typo"]
