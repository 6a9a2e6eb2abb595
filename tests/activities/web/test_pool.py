import asyncio
import os
import signal
import subprocess
import sys

import pytest

from activities.web.pool import Pool
from briefing.failure import ErrorClass, StepError
from tests.activities.web import pool_jobs as jobs


@pytest.fixture
async def pool():
    async with Pool(size=1) as pool:
        yield pool


@pytest.fixture
def pipe(tmp_path):
    """Reading it waits for a child to announce its process id."""
    os.mkfifo(tmp_path / "pipe")
    return tmp_path / "pipe"


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


async def test_calls_share_a_child_that_ends_with_the_pool():
    async with Pool(size=1) as pool:
        first, second = await asyncio.gather(pool.run(os.getpid), pool.run(os.getpid))
        assert first == second != os.getpid()
        assert await pool.run(jobs.noisy_echo, b"x" * 5_000_000) == b"x" * 5_000_000
    assert not is_running(first)


async def test_exceptions_pass_through_and_the_child_lives_on(pool):
    child = await pool.run(os.getpid)
    with pytest.raises(StepError, match="slow down") as caught:
        await pool.run(jobs.refuse)
    with pytest.raises(ValueError, match="invalid literal"):
        await pool.run(int, "seven")

    assert (caught.value.failure.error_class, caught.value.retry_after) == (ErrorClass.RATE_LIMIT, 3)
    assert "in refuse" in str(caught.value.__cause__)
    assert await pool.run(os.getpid) == child


@pytest.mark.parametrize(
    ("job", "detail", "error_class"),
    [
        (jobs.die, "died", ErrorClass.TRANSIENT_IO),
        (jobs.spin, "more than 0.3 seconds", ErrorClass.DETERMINISTIC_VALIDATION),
    ],
)
async def test_a_crash_or_runaway_costs_that_call_and_not_the_one_queued_behind_it(pool, job, detail, error_class):
    lost, queued = await asyncio.gather(
        pool.run(job, seconds=0.3), pool.run(abs, -7, seconds=0.3), return_exceptions=True
    )
    assert (lost.failure.error_class, queued) == (error_class, 7)
    assert detail in str(lost)


async def test_a_call_whose_child_was_killed_is_made_again(pool, pipe):
    call = asyncio.create_task(pool.run(jobs.announce_and_wait, pipe))
    first = int(await asyncio.to_thread(pipe.read_text))
    os.kill(first, signal.SIGKILL)
    assert int(await asyncio.to_thread(pipe.read_text)) != first
    call.cancel()
    await asyncio.wait([call])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_a_call_that_takes_too_much_memory_is_refused(pool):
    with pytest.raises(StepError, match="more than 2 GiB of memory") as caught:
        await pool.run(bytearray, 3 * 2**30)
    assert (caught.value.failure.may_pass, await pool.run(abs, -7)) == (False, 7)


async def test_a_child_that_died_while_idle_costs_nothing(pool):
    os.kill(await pool.run(os.getpid), signal.SIGKILL)
    assert await pool.run(abs, -7) == 7


async def test_cancelling_a_call_stops_its_child_and_no_other(pipe):
    async with Pool(size=2) as pool:
        call = asyncio.create_task(pool.run(jobs.announce_and_wait, pipe))
        busy = int(await asyncio.to_thread(pipe.read_text))
        other = await pool.run(os.getpid)

        call.cancel()
        await asyncio.wait([call])

        assert not is_running(busy)
        assert await pool.run(os.getpid) == other


async def test_closing_stops_work_without_blaming_it(pipe):
    async with Pool(size=1) as pool:
        calls = asyncio.gather(pool.run(jobs.announce_and_wait, pipe), pool.run(abs, -7), return_exceptions=True)
        busy = int(await asyncio.to_thread(pipe.read_text))

    assert not is_running(busy)
    assert [repr(error) for error in await calls] == ["RuntimeError('the pool is closed')"] * 2


WORKER = """
import asyncio, contextlib, sys
from activities.web.pool import Pool
from tests.activities.web.pool_jobs import announce_and_wait

async def work():
    async with Pool(size=2) as pool:
        await asyncio.gather(pool.run(abs, 1), pool.run(abs, 1))
        await pool.run(announce_and_wait, sys.argv[1], seconds=600)

with contextlib.suppress(KeyboardInterrupt):
    asyncio.run(work())
"""


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_busy_and_idle_children_leave_silently_with_their_worker(pipe, number, pytestconfig):
    command = [sys.executable, "-c", f"import signal; signal.signal(2, signal.default_int_handler){WORKER}", pipe]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True, cwd=pytestconfig.rootpath) as worker:
        pipe.read_text()
        os.killpg(worker.pid, number)
        # The children hold the same standard error, so it ends only when all of them have gone.
        assert worker.communicate(timeout=60) == (None, b"")
