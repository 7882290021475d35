import asyncio
import threading

import pytest

from chatbot.conversations.limits import addresses
from tests.support.clients import Socket
from tests.support.model_server import ModelServer
from tests.support.server import Server


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    limits = {
        "CHATBOT_RATE_LIMITS": "on",
        "CHATBOT_REPLIES_AT_ONCE": "1",
        "CHATBOT_REPLY_QUEUE": "1",
        "CHATBOT_PROXIES": "1",
    }
    folder = tmp_path_factory.mktemp("limited")
    with ModelServer() as model, Server(folder, environment=model.environment | limits) as server:
        yield server, model


async def sent(tab, key):
    await tab.send(type="send", key=key, text="Hi")
    return (await tab.next("ack", "error")).get("code", "ack")


async def test_past_capacity_customers_queue_and_then_hear_busy(limited):
    (server, model), go_on = limited, threading.Event()
    model.reply([go_on, "At last."])
    tabs = [await Socket().open(server) for _ in range(3)]
    assert [await sent(tab, "a") for tab in tabs] == ["ack", "ack", "busy"]
    go_on.set()
    for tab in tabs[:2]:
        while not tab.reply_to("a"):
            await tab.next("sync")
    assert await tabs[2].ask("Hi", key="a") == "At last."


async def test_a_visitor_who_floods_is_refused_and_their_neighbour_is_not(limited):
    tab, neighbour = [await Socket().open(limited[0]) for _ in range(2)]
    await tab.ask("Hi", key="a")
    assert [await sent(tab, "a") for _ in range(60)] == ["ack"] * 59 + ["rate_limited"]
    assert await neighbour.ask("Hi")


async def test_sockets_are_counted_by_the_address_that_the_proxy_gives(limited):
    async def greeting(address):
        headers = {"X-Forwarded-For": address}
        tab = await Socket().open(limited[0], greet=False, additional_headers=headers)
        held.append(tab)
        if len(held) != 201:
            await tab.send(type="ping")
        return (await tab.next("pong", "error"))["type"]

    held = []
    answers = [await greeting(f"10.0.0.{number}, 192.0.2.1") for number in range(201)]
    assert answers == ["pong"] * 200 + ["error"]
    assert await greeting("192.0.2.2") == "pong"
    await asyncio.gather(*(tab.connection.close() for tab in held))


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (2, "10.0.0.1, 192.0.2.1, 192.0.2.9", "192.0.2.1"),
        (1, "2001:db8::1:2", "2001:db8::"),
        (1, "nonsense", "127.0.0.1"),
    ],
)
def test_only_our_own_proxies_are_believed(rf, settings, proxies, forwarded, address):
    settings.CHATBOT_PROXIES = proxies
    assert addresses.of_request(rf.get("/", headers={"X-Forwarded-For": forwarded})) == address


def test_five_wrong_passwords_lock_a_login(client, admin_user):
    def log_in(password):
        return client.post("/admin/login/", {"username": "admin", "password": password}).status_code

    assert [log_in("wrong") for _ in range(5)] == [200] * 4 + [429]
    assert log_in("password") == 429
