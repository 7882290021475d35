"""`talking` checks that no message, summary, basket line or price is lost, doubled or crossed."""

import asyncio
import threading
from asyncio import to_thread

import pytest
import redis
from websockets.exceptions import ConnectionClosed

from tests.production.crowd import deliver, talking
from tests.production.site import PRODUCTS, SUMMARY
from tests.support.clients import Socket, eventually
from tests.support.model_server import CUT, HANG, Status
from tests.support.stores.stand_in import Response


async def hold(site, model, requests):
    """Makes the model stop halfway, and returns once that many requests are caught there."""
    go_on, caught = threading.Event(), []

    def halfway(asked):
        caught.append(asked)
        return ["A start ", go_on, CUT]

    site.model.reply(site.after_tools(halfway) if model == "chat" else halfway, model=model)
    await to_thread(eventually, lambda: len(caught) >= requests)
    return go_on


async def turns_pass(crowd, turns):
    wanted = [len(customer.sent) + turns for customer in crowd]
    await to_thread(
        eventually, lambda: all(len(c.sent) >= n for c, n in zip(crowd, wanted, strict=True))
    )


async def test_a_web_process_is_killed_in_mid_reply(site):
    async with talking(site) as crowd:
        go_on = await hold(site, "chat", len(crowd))
        site.webs[1].kill()
        site.script_the_model()
        go_on.set()
        await turns_pass(crowd, 1)
        await to_thread(site.webs[1].start)


async def test_a_web_process_that_is_told_to_stop_finishes_its_replies(site):
    go_on = threading.Event()
    site.model.reply(["A start ", go_on, "and the rest."], model="chat")
    customer = await Socket().open(site.webs[1])
    asking = asyncio.create_task(customer.ask("Hello"))
    await to_thread(eventually, lambda: site.model.requests)

    site.webs[1].process.terminate()
    await asyncio.sleep(1)
    go_on.set()

    assert await asking == "A start and the rest."
    assert await to_thread(site.webs[1].process.wait, 30) == 0
    await to_thread(site.webs[1].start)


async def test_the_worker_is_killed_in_mid_summary(site):
    async with talking(site) as crowd:
        go_on = await hold(site, "helper", 2)
        site.worker.stop()
        site.model.reply(SUMMARY, model="helper")
        go_on.set()
        await turns_pass(crowd, 2)
    # Only now, so that the web processes have had to take over the summaries and the prices.
    await to_thread(site.worker.start)


async def test_redis_is_flushed_and_then_stopped(site):
    async with talking(site) as crowd:
        await turns_pass(crowd, 11)
        with redis.Redis.from_url(site.redis.url) as client:
            client.flushall()
        await turns_pass(crowd, 2)
        await to_thread(site.redis.stop)
        await turns_pass(crowd, 4)
        await to_thread(site.redis.start)
    done_before = site.worker.output.count("succeeded")
    async with talking(site):
        await to_thread(eventually, lambda: site.worker.output.count("succeeded") > done_before + 1)


async def test_postgresql_restarts(site):
    async with talking(site) as crowd:
        await turns_pass(crowd, 1)
        await to_thread(site.postgres.stop)
        await asyncio.sleep(3)
        await to_thread(site.postgres.start)


async def test_while_postgresql_is_stopped_every_request_is_told_so(site):
    def status(path):
        # Well short of the 30 seconds for which a busy pool is waited for.
        return site.api.get(site.webs[0].url + path, timeout=15).status_code

    paths = ["/healthz", "/api/v1/search?q=mug", "/metrics", "/"]
    await to_thread(site.postgres.stop)
    try:
        await to_thread(eventually, lambda: status("/healthz") == 503)
        assert set(await asyncio.gather(*(to_thread(status, each) for each in paths * 8))) == {503}
        failed = site.webs[0].attempt("export_catalog")
    finally:
        await to_thread(site.postgres.start)
    assert "Connection refused" in failed.stderr
    assert "Traceback" not in failed.stderr
    await to_thread(eventually, lambda: all(status(path) == 200 for path in paths))


async def test_while_postgresql_is_frozen_every_request_is_told_so(site):
    def status(path):
        return site.api.get(site.webs[0].url + path).status_code

    paths = ["/healthz", "/api/v1/search?q=mug", "/metrics", "/"]
    async with talking(site) as crowd:
        await turns_pass(crowd, 1)
        tab = await Socket().open(site.webs[1])
        with site.postgres.frozen():
            await to_thread(eventually, lambda: status("/healthz") == 503)
            statuses = await asyncio.gather(*(to_thread(status, each) for each in paths * 8))
            with pytest.raises(ConnectionClosed, match="4013"):
                await tab.ask("Hello")
        assert set(statuses) == {503}
    await to_thread(eventually, lambda: all(status(path) == 200 for path in paths))


async def test_postgresql_restarts_in_mid_sync(site):
    caught, go_on = [], threading.Event()

    def hold_second_page(request):
        if site.store.is_later_page(request):
            caught.append(request)
            go_on.wait()

    async def start_sync():
        site.query("UPDATE store_syncstate SET due_at = now() RETURNING 1")
        await deliver(site, 0, "action.nothing")

    async with talking(site):
        for id_ in (50, PRODUCTS):
            site.store.products[id_]["regular_price"] = "77"
        site.store.intercept = hold_second_page
        await start_sync()
        await to_thread(eventually, lambda: caught)
        await to_thread(site.postgres.stop)
        await to_thread(site.postgres.start)
        assert 77 not in site.prices().values()
        go_on.set()
        await start_sync()


async def test_the_store_is_down(site):
    async with talking(site) as crowd:
        site.store.intercept = lambda request: Response(status=503)
        await turns_pass(crowd, 2)
        site.store.intercept = lambda request: None


@pytest.mark.parametrize(
    "fault",
    [[HANG], ["A start ", CUT], Status(429), Status(500)],
    ids=["hang", "cut", "429", "500"],
)
async def test_the_model_fails(site, fault):
    async with talking(site) as crowd:
        site.model.reply(site.after_tools(fault), model="chat")
        site.model.reply([CUT] if fault == [HANG] else fault, model="helper")
        await turns_pass(crowd, 2)
        site.script_the_model()
    for customer in crowd:
        assert any(text.startswith("Your order number") for text in customer.texts)
        assert customer.texts[-1].startswith("I can see")


async def test_a_socket_left_idle_for_a_minute_still_hears_the_other_process(site):
    idle = await Socket().open(site.webs[0], ping_interval=None)
    await asyncio.sleep(61)
    await (await Socket(idle.token).open(site.webs[1])).ask("Hello")
    while len(idle.messages) < 2:
        await idle.next("sync")
    assert idle.texts == ["Hello", "I can see here."]


async def test_a_long_chat_leaves_no_text_in_redis_and_opens_no_connections(site):
    customer = await Socket().open(site.webs[0])
    with redis.Redis.from_url(site.redis.url) as client:
        before = client.info("stats")["total_connections_received"]
        for turn in range(40):
            await customer.ask(f"A private remark, number {turn}")
        assert client.info("stats")["total_connections_received"] - before < 10
        assert not client.keys("*history*")
