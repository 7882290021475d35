"""Chromium against running servers. Playwright's sync API would collide with the suite's loop."""

import re
import shutil

import pytest
from playwright.async_api import async_playwright, expect

from tests.support.chat_page import ChatPage, ScriptedSocket

BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]

expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
async def browser():
    async with async_playwright() as playwright:
        installed = next(filter(None, map(shutil.which, BROWSERS)), None)
        if not installed and not shutil.which(playwright.chromium.executable_path):
            pytest.skip(
                "No browser: install Chromium, or run `.venv/bin/playwright install chromium`."
            )
        browser = await playwright.chromium.launch(executable_path=installed)
        yield browser
        await browser.close()


@pytest.fixture
def expected_errors():
    """Add a pattern for each console error that a test brings about on purpose."""
    return []


@pytest.fixture
async def new_context(browser, expected_errors):
    """Makes browser profiles that share nothing. An error in any of their pages fails the test."""
    contexts, errors = [], []

    def note(message):
        if message.type == "error":
            errors.append(f"{message.text} ({message.location['url']})")

    async def make(**options):
        context = await browser.new_context(**{"locale": "en-US", **options})
        context.on("console", note)
        context.on("weberror", lambda failure: errors.append(failure.error.stack))
        contexts.append(context)
        return context

    yield make
    seen = list(errors)
    for context in contexts:
        await context.close()
    assert [e for e in seen if not any(re.search(pattern, e) for pattern in expected_errors)] == []


@pytest.fixture
def open_chat(new_context):
    """Opens the chat as a new visitor or, given a `context`, in another of that visitor's tabs."""

    async def open_(url, context=None, **options):
        page = await (context or await new_context(**options)).new_page()
        await page.goto(url)
        return ChatPage(page)

    return open_


@pytest.fixture
async def chat(open_chat, server, model):
    return await open_chat(server.url)


@pytest.fixture
async def scripted(new_context, open_chat, server):
    """The real page, and the other end of its socket."""
    context, socket = await new_context(), ScriptedSocket()
    await socket.serve(context)
    chat = await open_chat(server.url, context)
    await socket.greet()
    return chat, socket
