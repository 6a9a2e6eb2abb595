"""Charges a lap of a loop to its budget, from the traces of the nodes that it ran."""

from briefing.policy.runs import Budget
from briefing.record import Ref
from briefing.run.loops import Exit, Loop, LoopState, Shortfall
from briefing.run.state import POLICY, READING, RunState
from settle import Work, fingerprint
from settle.sql import committed
from store import values
from store.runs import LockedEdition, checkpoints


def arrive(locked: LockedEdition, state: RunState, loop: Loop, shortfall: Shortfall | None, wish: Ref) -> LoopState:
    """Call it once the trace of the loop's last node is in. Another lap follows if the result has no exit.

    `wish` is what that lap would carry back.
    """
    before = state.loops.get(loop.name)
    if before is None and shortfall is None:
        return LoopState().decided(None, Budget())  # Most days: there is no need to load anything.
    traces, current = checkpoints.traces_of(locked.tx, locked.run.id), before or LoopState()
    if before and before.exit is None:
        lap = [each for each in traces[before.lap_began :] if each.revision == locked.scope.revision]
        seconds = (locked.tx.now - traces[before.lap_began - 1].finished_at).total_seconds()
        current = before.after_spending(seconds, sum(each.tool_calls for each in lap), sum(each.usd for each in lap))
    budget = loop.budget_in(values.load_slot(locked.tx, state, POLICY).loops)
    after = current.decided(shortfall, budget).model_copy(update={"lap_began": len(traces)})
    if after.exit not in (None, Exit.TIME, Exit.COST):
        return after
    # Reused laps are quick and free. Were the ending not reused too, any edit would buy the other topics another lap.
    reading = values.load_slot(locked.tx, state, READING)
    same = fingerprint([loop.name, wish, budget.model_dump(), reading.id, list(reading.rounds)])
    ending = Work("loop_ending", 1, same)
    if earlier := committed(locked.tx.db, locked.scope.name, [ending]).get(ending):
        return values.load(locked.tx, earlier, LoopState)
    if after.exit:
        locked.scope.submit(locked.scope.authority, ending, values.keep(locked.tx, after))
    return after
