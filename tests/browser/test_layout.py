from playwright.async_api import expect

from tests.support.chat_page import PHONE

WIDE = "\n\n".join(["x" * 200, f"    {'code ' * 50}", f"{'|heading' * 12}|\n{'|-' * 12}|"])


async def test_nothing_spills_off_a_phone(open_chat, server, model):
    chat = await open_chat(server.url, **PHONE)
    model.reply(WIDE)
    await chat.ask("How much is the X200 Pro Max?")
    await chat.ask("y" * 200)
    await expect(chat.replies.last.locator("table")).to_be_visible()
    assert await chat.page.locator("#scroller").evaluate("e => e.scrollWidth") <= 360
    for control in (chat.field, chat.send_button, chat.new_chat_button):
        await expect(control).to_be_in_viewport(ratio=1)
    await expect(chat.field).to_have_css("font-size", "16px")


async def test_latest_reply_stays_in_view_when_the_keyboard_opens(open_chat, server, model):
    chat = await open_chat(server.url, **PHONE)
    model.reply("Line.\n\n" * 30 + "The end.")
    await chat.ask("Hello")
    await chat.page.set_viewport_size({"width": 360, "height": 380})
    await expect(chat.replies.get_by_text("The end.")).to_be_in_viewport()
    await expect(chat.field).to_be_in_viewport(ratio=1)


async def test_growing_reply_leaves_a_reader_where_they_scrolled(scripted):
    chat, socket = scripted
    to_latest = chat.page.get_by_role("button", name="Go to the latest message")
    socket.sync({"source": "customer", "text": "Tell me all."}, answering=True)
    socket.send(type="delta", text="Line.\n\n" * 60 + "Middle.\n\n")
    await expect(chat.draft.get_by_text("Middle.")).to_be_in_viewport()

    await chat.page.mouse.move(640, 300)
    await chat.page.mouse.wheel(0, -10_000)
    await expect(to_latest).to_be_visible()
    socket.send(type="delta", text="Line.\n\n" * 30 + "Later.\n\n")
    await expect(chat.draft.get_by_text("Later.")).not_to_be_in_viewport()
    await expect(chat.page.get_by_role("heading", level=2)).to_be_in_viewport()

    await to_latest.click()
    socket.send(type="delta", text="Line.\n\n" * 30 + "End.")
    await expect(chat.draft.get_by_text("End.")).to_be_in_viewport()
    await expect(to_latest).to_be_hidden()
