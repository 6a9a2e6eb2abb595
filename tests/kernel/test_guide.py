"""The guide's workflow, as a user would run it: from the wheel, in a folder of their own."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GUIDE = re.search(r"```python\n(.*?)```", (ROOT / "docs/kernel.md").read_text(), re.DOTALL)[1]

USERS_TEST = """
from restock import restock

async def test_no_means_no(workflows):
    async with workflows(restock) as runs:
        run = await runs.wait(await runs.start(restock, ["rope"]))
        assert (await runs.wait(await runs.answer(run.questions[0].key, False))).result == "not ordered"
"""
USERS_PROGRAM = """
import asyncio, nightdesk.kernel

async def main():
    async with nightdesk.kernel.connect() as runs:
        run = await runs.wait(await runs.start("restock", ["pitch"]))
        print(run.status, run.error, [each.id for each in await runs.list()][0])

asyncio.run(main())
"""


@pytest.fixture
def installed(tmp_path, temporal_cli):
    """Runs a program of an environment that has the wheel, and this one's libraries but not its checkout."""
    uv, environment, home = Path(sys.executable).with_name("uv"), tmp_path / "env", tmp_path / "boatyard"
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    venv.create(environment, symlinks=True)
    python, (wheel,) = environment / "bin/python", tmp_path.glob("*.whl")
    install = [uv, "pip", "install", "--quiet", "--no-deps", "--compile-bytecode"]
    subprocess.run([*install, "--python", python, wheel], check=True)
    (next(environment.glob("lib/*/site-packages")) / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    home.mkdir()
    (home / "restock.py").write_text(GUIDE)
    (home / "prices.json").write_text('{"rope": 1250, "tar": 800}')
    settings = {"NIGHTDESK_WORKFLOWS": "restock.py", "NIGHTDESK_TEMPORAL_CLI": temporal_cli, "PYTHONPATH": ""}

    def run(program, *words, status=0):
        done = subprocess.run(
            [environment / "bin" / program, *words], cwd=home, env=os.environ | settings, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr * bool(status)

    run.home = home
    assert str(environment) in run("python", "-c", "import nightdesk; print(nightdesk.__file__)")
    return run


def test_the_guide_shows_the_example_which_needs_nothing_internal():
    assert (ROOT / "examples/restock.py").read_text() == GUIDE
    imported = set(re.findall(r"(?m)^(?:from|import) (\w+)", GUIDE))
    assert imported - set(sys.stdlib_module_names) == {"nightdesk", "pydantic"}


@pytest.mark.thorough
def test_the_guides_workflow_maps_asks_and_publishes_once_from_the_wheel(installed):
    def workflow(*words, **more):
        return installed("nightdesk", "workflow", *words, **more)

    assert "input[1]: Input should be a valid string" in workflow(
        "start", "restock", "--input", '["rope", 2]', status=2
    )
    asked = workflow("start", "restock", "--id", "week-9", "--input", '["rope", "tar"]')
    token = re.search(r"nightdesk workflow answer (\w+) yes\|no", asked)[1]
    assert ('"total_cents": 2050' in asked, list(installed.home.glob("order-*"))) == (True, [])
    answered = json.loads(workflow("answer", token, "yes", "--json"))
    (order,) = installed.home.glob("order-*")
    assert (answered["result"], json.loads(order.read_text())["total_cents"]) == (order.name, 2050)
    assert "already been answered" in workflow("answer", token, "no", status=3)

    order.unlink()
    again = json.loads(workflow("rerun", "week-9", "--redo", "quote", "--json"))
    assert (again["status"], again["result"], order.exists()) == ("COMPLETED", order.name, False)
    assert re.fullmatch(
        r"FAILED quote: nobody sells pitch \(line \d+\) week-9\n", installed("python", "-c", USERS_PROGRAM)
    )

    (installed.home / "conftest.py").write_text('pytest_plugins = ["nightdesk.kernel.testing"]')
    (installed.home / "test_restock.py").write_text(USERS_TEST)
    assert "1 passed" in installed("python", "-m", "pytest", "--asyncio-mode=auto", "-p", "no:langsmith_plugin")
