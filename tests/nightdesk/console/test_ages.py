"""The age of an event from the backlog, as an editor is shown it."""

from datetime import timedelta

from nightdesk.cli.display import run_display
from store.memory import held_over
from store.runs import find_run
from tests.nightdesk.console.visitors import words
from tests.workflows.newsroom import on_sqlite


@on_sqlite
async def test_a_held_runner_up_comes_from_the_backlog_and_shows_its_age(room, door, policy, outlets, today, capsys):
    editor, outlet = await door.signed_in(await door.add("editor")), outlets[0]
    outlet.publish(today - timedelta(4))
    policy.set(sources=[outlet.feed], topics=1, backlog_days=14)
    first = await room.approve(await room.draft(today - timedelta(4)))
    held = first.left_out[-1]
    await room.database.write(lambda tx: held_over.hold(tx, find_run(tx, first.run_id), held.id, "editor"))
    outlet.publish(today, [])

    draft = await room.draft()
    assert [topic.urls for topic in draft.topics] == [held.urls]
    topics, _, runners_up = words(await editor.get(f"/runs/{draft.run_id}/review")).partition("Runners-up")
    assert ("Age in days: 4" in topics, "Age in days: 4" in runners_up) == (True, True)
    run_display.run(draft)
    shown = " ".join(capsys.readouterr().out.split())
    assert (shown.count("(4 days old)"), "2 candidates (2 from the backlog)" in shown) == (2, True)
