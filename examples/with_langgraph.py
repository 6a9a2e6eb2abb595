"""A trip is corrected while its graph waits for review. The checkpoint holds a snapshot, never a live settler."""

import tempfile
from pathlib import Path
from typing import Any, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from settle import Attempt, Settler


class State(TypedDict, total=False):
    trip: dict[str, str]
    snapshot: dict[str, Any]
    notes: dict[str, str | None]


def look_up(subject: str) -> str:
    print("looking up", subject)
    return f"notes on {subject}"


def research(state: State) -> State:
    settler = Settler[dict[str, str], None]("trip")
    parts = [
        settler.resource("weather", lambda trip: trip["city"]),
        settler.resource("packing", lambda trip: trip["sport"]),
    ]
    if "snapshot" in state:
        settler.restore(state["snapshot"])
    revision = settler.receive(state["trip"])
    for part in parts:
        if isinstance(attempt := part.start(revision), Attempt):
            attempt.submit(look_up(attempt.selection))
    return {"snapshot": settler.snapshot(), "notes": {part.name: part.emit() for part in parts}}


def review(state: State) -> Command:
    answer = interrupt(state["notes"])
    return Command(goto=END) if answer == "approve" else Command(goto="research", update={"trip": answer})


def invoke(checkpoints: Path, request: State | Command) -> State:
    """Each call starts from nothing but the file, as another process would."""
    graph = StateGraph(State).add_node(research).add_node(review).add_edge(START, "research")
    with SqliteSaver.from_conn_string(str(checkpoints)) as checkpointer:
        compiled = graph.add_edge("research", "review").compile(checkpointer)
        return compiled.invoke(request, {"configurable": {"thread_id": "trip"}})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        checkpoints = Path(folder) / "checkpoints.db"
        invoke(checkpoints, {"trip": {"city": "Paris", "sport": "skiing"}})
        invoke(checkpoints, Command(resume={"city": "Oslo", "sport": "skiing"}))
        print(invoke(checkpoints, Command(resume="approve"))["notes"])
