"""The graph's nodes as empty steps on LangGraph and on DBOS. Each commits every step to SQLite before the next."""

import asyncio
import tempfile
import time
import uuid
from itertools import pairwise
from typing import TypedDict

from dbos import DBOS
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph

from bench import remote
from briefing.run.graph import GRAPH


class State(TypedDict):
    done: int


@DBOS.step()
def step(done: int) -> int:
    return done + 1


@DBOS.workflow()
def walk() -> int:
    done = 0
    for _ in GRAPH:
        done = step(done)
    return done


class Engines:
    def __init__(self, saver: SqliteSaver) -> None:
        graph = StateGraph(State)
        for name in GRAPH:
            graph.add_node(name, lambda state: {"done": state["done"] + 1})
        for edge in pairwise([START, *GRAPH, END]):
            graph.add_edge(*edge)
        self._graph = graph.compile(saver)

    async def langgraph(self) -> float:
        thread = {"configurable": {"thread_id": uuid.uuid4().hex}}
        return await asyncio.to_thread(
            _timed, lambda: self._graph.invoke({"done": 0}, thread, durability="sync")["done"]
        )

    async def dbos(self) -> float:
        return await asyncio.to_thread(_timed, walk)


def _timed(run) -> float:
    started = time.perf_counter()
    assert run() == len(GRAPH)
    return time.perf_counter() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, SqliteSaver.from_conn_string(f"{folder}/langgraph.db") as saver:
        DBOS(config={"name": "bench", "system_database_url": f"sqlite:///{folder}/dbos.db", "log_level": "ERROR"})
        DBOS.launch()
        asyncio.run(remote.serve(Engines(saver)))
        DBOS.destroy()
