"""However much the API is sent, the event loop and some database threads stay free."""

import asyncio
import threading
from uuid import uuid4

import pytest
from asgiref.sync import ThreadSensitiveContext
from django.test import AsyncClient
from ninja.parser import Parser

from chatbot.api import keys, threads
from chatbot.conversations import transcript_import
from chatbot.conversations.runtime import runner
from chatbot.conversations.runtime.threads import THREADS, in_database
from contextmode.services.sessions import SessionGoneError

pytestmark = pytest.mark.django_db

TRANSCRIPT = {"messages": [{"role": "user", "content": "Hi"}]}


@pytest.fixture(autouse=True)
def _any_key(monkeypatch):
    monkeypatch.setattr(keys, "key_row", lambda key: keys.ApiKey(pk=1))


def send(path, body, method="post"):
    request = getattr(AsyncClient(), method)
    return request(
        f"/api/v1{path}", body, "application/json", headers={"Authorization": "Bearer k"}
    )


class Held:
    """Work that keeps its thread until it is let go."""

    def __init__(self):
        self.go_on, self.started = threading.Event(), []

    def __call__(self, *arguments, **options):
        self.started.append(arguments)
        self.go_on.wait(60)
        raise SessionGoneError

    async def reaches(self, count):
        async with asyncio.timeout(60):
            while len(self.started) < count:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        await asyncio.sleep(0.3)


async def in_own_thread(request):
    """As under a server, where each request has a thread for Django's sync code."""
    async with ThreadSensitiveContext():
        return await request


@pytest.mark.parametrize(
    ("path", "body", "module", "work", "bound"),
    [
        ("/conversations", TRANSCRIPT, transcript_import, "open_with_transcript", 2),
        ("/conversations", {}, transcript_import, "open_with_transcript", 3),
        (f"/conversations/{uuid4()}/messages", {"text": "Hi"}, runner, "accept", 3),
        ("/extract", {"text": "Hi"}, keys, "key_row", 2),
    ],
    ids=["transcripts", "new chats", "messages", "keys"],
)
async def test_a_crowd_of_requests_waits_for_a_few_threads(
    monkeypatch, path, body, module, work, bound
):
    monkeypatch.setattr(module, work, held := Held())
    crowd = asyncio.gather(*(in_own_thread(send(path, body)) for _ in range(2 * THREADS)))
    await held.reaches(bound)
    at_once = len(held.started)
    await in_database(held.go_on.set)

    assert {response.status_code for response in await crowd} == {404}
    assert (at_once, len(held.started)) == (bound, 2 * THREADS)


async def test_callers_who_hang_up_gain_no_threads():
    held = Held()
    for _ in range(THREADS):
        request = asyncio.create_task(threads.in_bulk_threads(held))
        await asyncio.sleep(0.02)
        request.cancel()
    await held.reaches(2)
    at_once = len(held.started)
    held.go_on.set()
    await held.reaches(THREADS)
    assert at_once == 2


@pytest.mark.parametrize(("method", "path"), [("post", "/conversations"), ("put", "/products/1")])
async def test_a_body_that_holds_lists_is_read_off_the_event_loop(monkeypatch, method, path):
    def parse(parser, request):
        readers.append(threading.current_thread())
        return {"messages": 1}

    readers = []
    monkeypatch.setattr(Parser, "parse_body", parse)
    assert (await in_own_thread(send(path, {}, method))).status_code == 422
    assert [each is threading.current_thread() for each in readers] == [False]
