"""Whatever uses up its budget is a record that a person can act on."""

import pytest

from briefing.failure import ErrorClass
from briefing.run.status import RunStatus
from nightdesk.acts import repairs
from store.delivery import dead_letters
from tests.support.server import Reply


def present(room):
    return room.workspace.read_policy("coast")


async def retry(room, letter):
    run, refusal = await room.database.write(repairs.retry_work, letter, present(room), "editor")
    assert refusal is None
    await room.wake(run.id)
    return await room.rested()


@pytest.mark.thorough
async def test_a_dead_source_is_a_letter_and_retrying_it_redrafts_with_it(room, outlets):
    outlets[2].fail("/feed", *[Reply(status=503)] * 3)
    draft = await room.draft()
    (letter,) = await room.letters()
    assert (letter.subject, letter.error_class, letter.attempts) == (outlets[2].feed, ErrorClass.TRANSIENT_IO, 3)
    assert (letter.checkpoint_id, letter.recommended_action) == (draft.checkpoints[2].checkpoint_id, "retry")
    again = await retry(room, letter)
    assert (again.run_id, again.gaps, await room.letters()) == (draft.run_id, (), [])
    assert (await room.database.write(repairs.retry_work, letter, present(room), "editor"))[1].reason == "closed"


@pytest.mark.thorough
async def test_a_failed_run_is_one_letter_and_retrying_it_starts_another(room, policy):
    policy.set(allow_private_hosts=False)
    failed = await room.draft()
    (letter,) = await room.letters()
    assert (letter.run_id, letter.recommended_action, letter.attempts) == (failed.run_id, "fix_and_retry", 1)
    policy.set(allow_private_hosts=True)
    assert ((await retry(room, letter)).status, await room.letters()) == (RunStatus.WAITING_FOR_HUMAN, [])


async def test_retrying_a_source_of_a_published_edition_is_a_correction(room, outlets, hook):
    outlets[2].fail("/feed", Reply(status=404))
    published = await room.approve(await room.draft())
    correction = await retry(room, *await room.letters())
    assert (correction.corrects, correction.status, len(hook.received)) == (published.run_id, "WAITING_FOR_HUMAN", 1)


@pytest.mark.thorough
async def test_a_dismissed_letter_does_not_come_back_with_the_next_revision(room, outlets):
    outlets[2].routes["/feed"] = Reply(status=404)
    draft = await room.draft()
    await room.database.write(dead_letters.close, *await room.letters(), "dismissed", "editor")
    await room.edit(draft, draft.topics[0], title="Another revision")
    assert await room.letters() == []


@pytest.mark.thorough
async def test_a_missing_page_is_no_letter_but_an_unreachable_one_is(room, outlets):
    del outlets[0].routes["/tidal-array"]
    outlets[0].routes["/regatta"] = Reply(status=429, headers={"Retry-After": "600"})
    await room.draft()
    (letter,) = await room.letters()
    assert ("/regatta" in letter.last_error, "/tidal-array" in letter.last_error) == (True, False)


@pytest.mark.thorough
async def test_an_effect_in_doubt_is_a_letter_until_it_is_answered(room, hook):
    hook.faults = ["lose the reply"]
    await room.approve(await room.draft())
    (letter,) = await room.letters()
    assert (letter.subject, letter.recommended_action) == (hook.keys[0], "resolve_effect")
    await room.database.write(repairs.resolve_effect, letter.subject, "arrived", "editor")
    assert await room.letters() == []
