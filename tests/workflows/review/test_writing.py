"""The editor's own words, the sentences that an editor chooses, and taking any of it back."""

import pytest

from briefing.edition import Briefing
from briefing.editorial.text import sentences
from briefing.failure import BadInput
from briefing.run.status import RunStatus
from nightdesk.console.review_view import stored_article
from settle.sql import versions_in
from store import values
from store.delivery import withdrawals
from store.memory import lessons
from store.reports.audit import audit
from store.reports.history import history_of
from store.runs import find_run
from tests.support.models import truthful
from tests.workflows.newsroom import on_sqlite

pytestmark = pytest.mark.thorough


def lines(topic):
    return [each.text for each in topic.sentences]


async def unused_sentence(room, draft, topic):
    url = topic.sentences[0].url
    article = await room.database.read(lambda tx: stored_article(tx, find_run(tx, draft.run_id), url))
    return next(each for each in reversed(sentences(article.text)) if each not in lines(topic))


async def test_the_editors_own_words_are_approved_and_published_with_no_source(room, hook):
    first = await room.draft()
    topic = first.topics[0]
    draft = await room.edit(first, intro=" Good morning.\r\n\r\nThree  stories today. ")
    draft = await room.edit(draft, topic, why="Bills will fall.")
    draft = await room.edit(draft, topic, add_text="It is the first of its kind.")
    draft = await room.edit(draft, add_topic="A word to readers", text="We pause next week.")
    draft = await room.edit(draft, draft.topics[3], position=1)
    own, lead = draft.topics[:2]
    assert (draft.masthead.intro.text, draft.gaps, draft.flags) == ("Good morning.\nThree stories today.", (), ())
    assert (own.title, lines(own), own.urls, own.language) == ("A word to readers", ["We pause next week."], (), "en")
    assert [(each.text, each.url, each.edited, each.why_it_matters) for each in lead.sentences[-2:]] == [
        ("It is the first of its kind.", None, True, False),
        ("Bills will fall.", None, True, True),
    ]

    assert (await room.approve(draft)).status is RunStatus.COMPLETED
    assert hook.received[0]["topics"] == draft.model_dump(mode="json")["topics"]
    assert all(words in room.site_text() for words in ("Good morning.", "We pause next week.", "Bills will fall."))
    record = await room.database.read(lambda tx: audit(tx, find_run(tx, draft.run_id)))
    assert [each.quote_found for each in record.versions[0].topics[0].sentences] == [None]


@on_sqlite
async def test_an_edition_may_be_the_editors_own_topic_alone(room, policy, hook):
    policy.set(topics=1)
    first = await room.draft()
    draft = await room.edit(first, add_topic="今日休刊", text="編輯部今天休息，明天恢復出刊。")
    draft = await room.edit(draft, first.topics[0], drop=True)
    assert [(topic.title, topic.language) for topic in draft.topics] == [("今日休刊", "zh-TW")]
    assert "only topic" in (await room.answer(draft, "edit", edit={"topic": "1", "drop": True})).detail
    assert ((await room.approve(draft)).status, len(hook.received)) == (RunStatus.COMPLETED, 1)


@on_sqlite
async def test_a_chosen_sentence_is_a_quotation_and_so_is_one_that_is_typed_back(room):
    first = await room.draft()
    topic = first.topics[0]
    better = await unused_sentence(room, first, topic)
    draft = await room.edit(first, topic, sentence=1, quote=better)
    chosen = draft.topics[0].sentences[0]
    assert (chosen.text, chosen.quote, chosen.url, chosen.edited) == (better, better, topic.sentences[0].url, False)
    assert (lines(draft.topics[0])[1:], draft.topics[0].sentences[1].after_skip) == (lines(topic)[1:], True)

    draft = await room.edit(draft, topic, quote=topic.sentences[0].quote)
    assert lines(draft.topics[0]) == [better, *lines(topic)[1:], lines(topic)[0]]

    for number, sentence in enumerate(draft.topics[0].sentences[:2], 1):
        before = await room.show()
        reworded = await room.edit(before, topic, sentence=number, text="Mine.")
        assert reworded.topics[0].sentences[number - 1].edited
        assert (
            await room.edit(reworded, topic, sentence=number, text=sentence.quote)
        ).review.digest == before.review.digest


@on_sqlite
async def test_the_editors_words_are_translated_unless_the_editor_has_done_that(room, policy, model):
    policy.set(languages=["en", "zh-TW"], topics=1)
    draft = await room.edit(await room.draft(), intro="Good morning.")
    draft = await room.edit(draft, add_topic="To readers", text="We pause next week.")
    assert (draft.masthead.intro.translated_by, [*draft.topics[1].translations]) == ({"zh-TW": "model"}, ["zh-TW"])
    intro = (await room.edit(draft, intro="早安。", language="zh-TW")).masthead.intro
    assert (intro.text, intro.translations, intro.translated_by) == (
        "Good morning.",
        {"zh-TW": "早安。"},
        {"zh-TW": "editor"},
    )


async def test_each_correction_keeps_its_note_for_readers(room, hook):
    draft = await room.draft()
    await room.approve(draft)
    for note in ("The title was wrong.", "So was the first note."):
        correction = await room.edit(await room.revise(reopen=True), note="A slip.")
        await room.approve(await room.edit(correction, note=note))
    assert [each["text"] for each in hook.received[2]["corrections"]] == [
        "The title was wrong.",
        "So was the first note.",
    ]
    assert "The title was wrong." in room.site_text()

    await room.act(withdrawals.withdraw, "editor", [])
    parcel = await room.database.read(
        lambda tx: values.load(tx, versions_in(tx.db, room.edition.id)[-1].digest, Briefing)
    )
    assert (parcel.corrections, "was wrong" in room.site_text()) == ((), False)


@on_sqlite
async def test_every_kind_of_change_is_undone_to_the_very_draft_that_was_there(room):
    first = await room.draft()
    lead, runner_up = first.topics[0], first.left_out[0]
    for edit in [
        {"topic": "1", "title": "Mine", "position": 3},
        {"topic": "1", "sentence": 1, "quote": await unused_sentence(room, first, lead)},
        {"topic": "2", "drop": True},
        {"topic": "1", "swap": runner_up.id},
        {"topic": "1", "merge": "2"},
        {"split": lead.sentences[0].url},
        {"promote": runner_up.id},
        {"intro": "Hello."},
        {"add_topic": "Ours", "text": "Some words."},
        None,
    ]:
        if edit:
            assert await room.answer(await room.show(), "edit", edit=edit) is None
        changed = await room.rested() if edit else await room.revise(drop=lead.urls)
        assert changed.review.digest != first.review.digest, edit
        assert (await room.edit(changed, undo=changed.revision)).review.digest == first.review.digest, edit
    assert await room.database.read(lessons.of_domain, "coast") == []


async def test_an_earlier_change_is_undone_and_the_later_ones_stay(room):
    first = await room.draft()
    one, two, three = first.topics
    draft = await room.edit(first, two, drop=True)  # Revision 2.
    draft = await room.edit(draft, one, title="A slip")
    draft = await room.edit(draft, one, add_text="Kept.")
    draft = await room.edit(draft, three, title="First try")
    draft = await room.edit(draft, three, title="Second try")

    draft = await room.edit(await room.edit(draft, undo=2), undo=3)
    assert [topic.title for topic in draft.topics] == [one.title, two.title, "Second try"]
    assert lines(draft.topics[0]) == [*lines(one), "Kept."]
    assert "undo that one first" in (await room.answer(draft, "edit", edit={"undo": 5})).detail
    assert "change nothing" in (await room.answer(draft, "edit", edit={"undo": 2})).detail
    history = await room.database.read(history_of, room.edition)
    assert [each.revision for each in history.changes if each.can_undo] == [8, 7, 6, 4]

    await room.approve(draft)
    correction = await room.edit_unreviewed(undo=4)
    assert (correction.corrects, lines(correction.topics[0])) == (draft.run_id, lines(one))


@on_sqlite
@pytest.mark.parametrize("published", [True, False], ids=["a correction", "a first draft"])
async def test_the_text_of_a_discarded_draft_is_brought_back(room, published):
    draft = await room.draft()
    if published:
        await room.approve(draft)
        draft = await room.edit(await room.revise(reopen=True), note="We were wrong.")
    draft = await room.edit(draft, draft.topics[0], sentence=1, text="An hour's work.")
    draft = await room.edit(draft, draft.topics[1], swap=draft.left_out[0].id)
    assert await room.answer(draft, "reject") is None
    await room.rested()

    (discarded,) = (await room.database.read(history_of, room.edition)).discarded
    assert lines(discarded.draft.topics[0])[0] == "An hour's work."
    assert (await room.edit_unreviewed(restore=discarded.run_id)).review.digest == draft.review.digest


@on_sqlite
async def test_an_undo_that_would_cost_later_work_is_refused(room, policy):
    policy.set(topics=2)
    first = await room.draft()
    lead = first.topics[0]

    async def is_refused(revision):
        refusal = await room.answer(await room.show(), "edit", edit={"undo": revision})
        return "undo that one first" in refusal.detail

    url = next(each for each in lead.urls if each not in lead.quoted_urls)
    split = await room.edit(first, split=url)
    promoted = await room.edit(split, promote=url)
    assert await is_refused(split.revision)
    draft = added = await room.edit(promoted, promoted.topics[2], add_text="Mine.")
    assert await is_refused(promoted.revision)

    for _ in promoted.topics[2].sentences:
        draft = await room.edit(draft, draft.topics[2], sentence=1, drop=True)
    assert await is_refused(added.revision)

    refilled = await room.revise(drop=first.topics[1].urls)
    await room.edit(refilled, refilled.topics[-1], title="The newcomer")
    assert await is_refused(refilled.revision)


@on_sqlite
async def test_merging_keeps_the_words_of_both_topics_and_a_swap_keeps_their_number(room, policy):
    policy.set(topics=2)
    draft = await room.draft()
    one, two = draft.topics
    dropped = await room.edit(await room.edit(draft, two, drop=True), add_topic="Ours", text="Our words.")
    draft = await room.edit(dropped, dropped.topics[1], swap=two.id)
    assert [topic.id for topic in draft.topics] == [one.id, two.id]

    draft = await room.edit(await room.edit(draft, one, why="First."), two, why="Second.")
    assert lines((await room.edit(draft, one, merge="2")).topics[0]) == [*lines(one), "Second.", "First."]


@on_sqlite
async def test_no_edit_is_made_blind_while_the_draft_is_being_made(room):
    draft = await room.draft()
    await room.stop_worker()
    await room.answer(draft, "edit", edit={"intro": "Good morning."}, wake=False)
    with pytest.raises(BadInput, match="being made"):
        await room.edit_unreviewed(promote=draft.topics[0].urls[0])
    await room.start_worker()


@on_sqlite
async def test_a_doubt_about_a_models_text_stays_as_long_as_the_text(room, policy, model):
    def with_a_flourish(asked):
        answer = truthful(asked)
        if "evidence" in asked.material:
            first = answer["sentences"][0]
            first["text"] = first["quote"][:-1] + ", delighting cheerful tourists everywhere."
        return answer

    model.script = with_a_flourish
    first = await room.draft()
    draft = await room.revise(drop=[url for each in first.topics for url in each.urls if url not in each.quoted_urls])
    assert any("tourists" in flag for flag in first.flags)
    assert (list(map(lines, draft.topics)), draft.flags) == (list(map(lines, first.topics)), first.flags)


@on_sqlite
async def test_undoing_in_any_order_restores_the_order_and_no_edit_closes_a_correction(room):
    first = await room.draft()
    published = await room.edit(first, promote=first.left_out[0].id)
    await room.approve(published)
    dropped = await room.edit(await room.revise(reopen=True), published.topics[1], drop=True)
    merged = await room.edit(dropped, dropped.topics[1], merge="3")
    draft = await room.edit(await room.edit(merged, undo=dropped.revision), undo=merged.revision)
    assert draft.review.digest == published.review.digest
    assert (await room.edit(draft, draft.topics[0], position=1)).status is RunStatus.WAITING_FOR_HUMAN
