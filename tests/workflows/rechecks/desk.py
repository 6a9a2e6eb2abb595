"""What the tests of rechecks do to a newsroom."""

from activities.wake import start_recheck
from briefing.messages import Recheck
from nightdesk.acts.door import Acts
from nightdesk.temporal.connection import Connection
from nightdesk.temporal.waker import Waker
from store import rechecks
from store.access.act_log import Actor


async def recheck(room):
    """The open findings afterwards."""
    handle = await start_recheck(room.client, Recheck(domain="coast", pause_seconds=0.01), "recheck")
    room.rechecked = await handle.result()
    return await open_findings(room)


async def open_findings(room):
    return await room.database.read(rechecks.open_findings, None)


def acts(room):
    waker = Waker(room.workspace, room.database, print, Connection(room.client, ""))
    return Acts(room.workspace, room.database, waker, Actor(by="editor", via="command"))


def quoted(run):
    return " ".join(sentence.quote for topic in run.topics for sentence in topic.sentences)
