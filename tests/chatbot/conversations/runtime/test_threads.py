import asyncio
import threading

import pytest

from chatbot.conversations.runtime.threads import THREADS, in_database


async def test_slow_work_holds_up_no_other():
    all_running = threading.Barrier(THREADS, timeout=30)

    places = await asyncio.gather(*(in_database(all_running.wait) for _ in range(THREADS)))

    assert sorted(places) == list(range(THREADS))


async def test_work_that_moves_to_another_thread_runs_once():
    done, ran = threading.Event(), []
    slow = asyncio.ensure_future(in_database(done.wait, 30))
    await asyncio.sleep(0)

    await in_database(ran.append, "quick")
    done.set()
    await slow
    await in_database(ran.append, "last")

    assert ran == ["quick", "last"]


async def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        await in_database(divmod, 1, 0)
