"""Exact definitions, their requirements, and upgrades."""

import random
import subprocess
import sys
import time
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer

from kernel import plain
from nightdesk.kernel import BadInput, Conflict, NotFound, Run, workflow
from nightdesk.kernel._catalogue import Catalogue
from store.workspace import Workspace
from tests.kernel.bindery import book, fold, sew, ship
from tests.workflows.newsroom import HISTORIES, keep, on_sqlite
from workflows.kernel.script import ScriptWorkflow


def declared(tmp_path, name, body):
    """From a file of its own, as another release of one module would be."""
    file = tmp_path / f"{name}.py"
    file.write_text(f"from nightdesk.kernel import workflow\n{body}")
    namespace = {"__name__": "release"}
    exec(compile(file.read_text(), file, "exec"), namespace)
    return namespace["script"]


def test_the_manifest_follows_code_helpers_and_constants_but_not_comments_or_layout(tmp_path):
    code = (
        'LIMIT = 3\ndef half(n): return n // 2\n@workflow("a", version=1)\nasync def script(run): return half(LIMIT)\n'
    )
    respelt = code.replace("(run): return half(LIMIT)", '(run):\n    """Halves."""\n    return half(\n LIMIT)  # why')
    changed = [code.replace(*each) for each in (("= 3", "= 4"), ("// 2", "// 3"), ("half(LIMIT)", "LIMIT"))]
    first, second, *others = (declared(tmp_path, n, each).manifest for n, each in enumerate([code, respelt, *changed]))
    assert (first == second, len({first, *others})) == (True, 4)


async def test_a_changed_definition_under_the_same_version_is_a_conflict(host, tmp_path):
    one, other = (
        declared(tmp_path, n, f'@workflow("a", version=1)\nasync def script(run): return {n}') for n in (1, 2)
    )
    await host.start(one)
    with pytest.raises(Conflict, match="a@1 has changed"):
        await host.start(other)
    with pytest.raises(Conflict, match="a@1 has changed"):
        async with host.worker(other):
            pass
    with pytest.raises(Conflict, match="two different"):
        Catalogue([one, other])
    with pytest.raises(NotFound, match="This process has a@1"):
        Catalogue([one]).resolve("a@2")


def test_a_script_that_reads_the_clock_or_chance_is_refused_with_its_lines():
    @workflow("sloppy", version=1)
    async def sloppy(run: Run) -> list[object]:
        return [datetime.now(UTC), time.time(), random.choice("ab"), uuid4(), open("a")]  # noqa: ASYNC230, PTH123

    with pytest.raises(BadInput) as raised:
        Catalogue([sloppy])
    called = [line.split("cannot call ")[1].split(":")[0] for line in str(raised.value).splitlines()]
    assert called == ["datetime.now", "time.time", "random.choice", "uuid.uuid4", "open"]
    assert f"line {sloppy.script.__code__.co_firstlineno + 2}:" in str(raised.value)


@on_sqlite
async def test_a_workflow_that_needs_what_the_host_lacks_is_refused_before_it_starts(host, world):
    @workflow("shared", version=1, requires=["database:postgresql"])
    async def shared(run: Run) -> None: ...

    @workflow("keyed", version=1, requires=["env:NO_SUCH_KEY", "python:json", "program:git"])
    async def keyed(run: Run) -> None:
        await run.call(fold, 1)

    with pytest.raises(BadInput, match="requires database:postgresql"):
        await host.start(shared)
    async with host.worker(keyed):
        run = await host.run(keyed)
    assert (run.error, world.deeds) == ("it was not started, as the worker lacks env:NO_SUCH_KEY", [])


@pytest.mark.thorough
async def test_a_run_that_waits_for_review_across_a_deploy_finishes_on_the_new_code(host, world):
    @workflow("book", version=2, takes_over=[1])
    async def with_a_note(run: Run, sheets: list[int]) -> str:
        await run.emit("begun")
        pages = await run.call(sew, sum(await run.map(fold, sheets)))
        approved = await run.ask("Ship it?", about={"pages": pages})
        return f"{await run.publish(ship, pages)}, by the new code" if approved else "kept"

    async with host.worker(book):
        waiting = await host.run(book, [1, 2])
    async with host.worker(with_a_note):
        assert (await host.rested(waiting.id)).questions == waiting.questions
        assert await host.sweep() == []
        run = await host.answer(waiting)
    assert (run.version, run.result, sorted(world.names)) == (
        2,
        "shipped, by the new code",
        ["fold", "fold", "sew", "ship"],
    )


def test_workflows_are_found_by_file_by_entry_point_and_as_children(tmp_path, monkeypatch):
    script = "from nightdesk.kernel import workflow\nfrom tests.kernel import bindery\n@workflow('{}', version=1)\n"
    script += "async def script(run): await run.child(bindery.cover, 'Atlas')\n"
    (tmp_path / "by_file.py").write_text(script.format("by-file"))
    (package := tmp_path / "site-packages/press-1.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Name: press\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[nightdesk.workflows]\nany = by_entry_point\n")
    (package.parent / "by_entry_point.py").write_text(script.format("by-entry-point"))
    monkeypatch.syspath_prepend(package.parent)
    found = Catalogue.of(Workspace(home=tmp_path, workflows="by_file.py")).definitions
    assert set(found) == {"by-file@1", "by-entry-point@1", "cover@1"}
    (tmp_path / "json.py").write_text(script.format("shadowed"))
    for name, why in {"json.py": "another module is called json", "lost": "could not be imported"}.items():
        with pytest.raises(BadInput, match=why):
            Catalogue.of(Workspace(home=tmp_path, workflows=name))


def test_declaring_a_workflow_imports_no_database():
    check = "import sys, nightdesk.kernel; sys.exit('sqlalchemy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@on_sqlite
async def test_the_history_of_a_script_that_an_earlier_release_ran_still_replays(host, request):
    kept = HISTORIES / "scripts/book.json"
    async with host.worker(book):
        if request.config.getoption("--record-histories") and not kept.exists():
            run = await host.answer(await host.run(book, [1, 2, 3, 4, 5]))
            await host.closed(run.id)
            kept.parent.mkdir(exist_ok=True)
            keep(await host.workflow(run.id).fetch_history(), kept)
    replayer = Replayer(workflows=[ScriptWorkflow], data_converter=pydantic_data_converter)
    assert (await replayer.replay_workflow(WorkflowHistory.from_json("book", kept.read_text()))).replay_failure is None


def nested(depth):
    return [nested(depth - 1)] if depth else 1


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"a": [0, float("nan")]}, r"input\.a\[1\] is nan"),
        ({"a": b"x"}, r"input\.a is of the type bytes"),
        ({"a": {1: 2}}, r"input\.a has the key 1"),
        ([2**53], r"input\[0\] is an integer of more than 53 bits"),
        (["\ud800"], r"input\[0\] is not whole Unicode"),
        ([0] * 100_000, "input has more than 100,000 parts"),
        (nested(101), r"input\[0\].* is nested more than 100 deep"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_not_json_or_is_too_deep_is_refused_with_its_path(value, message):
    with pytest.raises(BadInput, match=message):
        plain.to_json(value, "input")


def test_values_are_in_rfc_8785_form():
    assert plain.to_json({"9": 1.0, "10": (1e21, nested(98))}, "it").startswith('{"10":[1e+21,[[')
