"""The widget on a shop's site, which is on another loopback origin."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.async_api import expect

from tests.support.chat_page import PHONE, ChatPage, accessibility_faults
from tests.support.clients import signed
from tests.support.model_server import DEFAULT_REPLY


@pytest.fixture(scope="module")
def shop_site(server):
    """Each page's query gives the script's data attributes."""

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            data = " ".join(f'data-{k}="{v}"' for k, v in parse_qsl(urlsplit(self.path).query))
            body = (
                '<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">'
            )
            body += '<meta name="viewport" content="width=device-width"><main><h1>Shop</h1></main>'
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(
                f'{body}<script src="{server.url}/widget.js" {data}></script>'.encode()
            )

        def log_message(self, *arguments):
            """Keeps the access log out of the tests' output."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        url = f"http://localhost:{site.server_port}"
        server.shell(f"shop = Shop.objects.get(); shop.sites = {url!r}; shop.save()")
        yield url
        site.shutdown()


async def opened(page, url):
    await page.goto(url)
    await page.evaluate("Contextmode.open()")
    chat = ChatPage(page.frame_locator("iframe"))
    await expect(chat.field).to_be_visible()
    return chat


async def test_it_survives_a_page_change_with_no_cookie_and_counts_unread_replies(
    new_context, shop_site, model
):
    page, go_on = await (await new_context()).new_page(), threading.Event()
    chat = await opened(page, f"{shop_site}/?product=YL-X200P")
    await chat.ask("这个多少钱")
    assert "X200 Pro" in str(model.requests_to("chat")[-1])
    assert await accessibility_faults(page) == await accessibility_faults(page.frames[1]) == []

    model.reply([go_on, "Later."])
    await chat.say("And delivery?")
    await expect(chat.outgoing).to_have_count(0)
    await page.get_by_role("button", name="Close the chat").click()
    await page.goto(f"{shop_site}/another")
    go_on.set()
    await page.get_by_role("button", name="Unread replies: 1").click()
    await chat.shows("这个多少钱", DEFAULT_REPLY, "And delivery?", "Later.")
    assert await page.context.cookies() == []


async def test_it_works_where_a_frame_gets_no_storage(new_context, shop_site, model):
    context = await new_context()
    # What a browser that blocks third-party cookies does to a frame.
    await context.add_init_script(
        """if (top !== self) for (const name of ["localStorage", "sessionStorage"])
        Object.defineProperty(window, name, { get() { throw new DOMException("Blocked") } })
        """
    )
    page = await context.new_page()
    await (await opened(page, shop_site)).ask("Hello")
    await (await opened(page, f"{shop_site}/another")).shows("Hello", DEFAULT_REPLY)


async def test_it_fills_a_phones_screen(new_context, shop_site):
    page = await (await new_context(**PHONE)).new_page()
    await opened(page, shop_site)
    assert await page.locator("iframe").bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}


async def test_nothing_of_one_person_shows_to_the_next(new_context, shop_site, model):
    page = await (await new_context()).new_page()
    first = f"{shop_site}/?identity={signed('w-1')}"
    await (await opened(page, first)).ask("Mail me at ann@example.com")
    for url in (shop_site, f"{shop_site}/?identity={signed('w-2')}"):
        chat = await opened(page, url)
        await chat.ask("What is my email?")
        await chat.shows("What is my email?", DEFAULT_REPLY)
        assert "ann@" not in str(model.requests_to("chat")[-1])
    await (await opened(page, first)).shows("Mail me at ann@example.com", DEFAULT_REPLY)


async def test_another_site_gets_no_button_and_cannot_frame_the_chat(
    new_context, server, shop_site, expected_errors
):
    expected_errors.append("frame-ancestors")
    page = await (await new_context()).new_page()
    await page.goto(shop_site.replace("localhost", "127.0.0.1"))
    await expect(page.get_by_role("button")).to_have_count(0)
    await page.set_content(f'<iframe src="{server.url}/embed"></iframe>')
    await expect(page.frame_locator("iframe").locator("#text")).to_have_count(0)


async def test_the_demo_storefront_embeds_it_in_the_shops_colour(new_context, server):
    page = await (await new_context()).new_page()
    await page.goto(f"{server.url}/demo/")
    launcher = page.get_by_role("button", name="Chat with us")
    await expect(launcher).to_have_css("background-color", "rgb(15, 118, 110)")
    assert await accessibility_faults(page) == []


def test_the_script_is_under_5_kb_gzipped(client, db):
    assert len(gzip.compress(client.get("/widget.js").content)) < 5000
