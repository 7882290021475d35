import json
from pathlib import Path

from playwright.async_api import expect

from tests.support.chat_page import accessibility_faults


async def test_a_customer_corrects_removes_downloads_and_has_it_all_forgotten(chat, model):
    page, dialog = chat.page, chat.page.get_by_role("dialog")
    await chat.ask("Mail me at ann@example.com or ring 415-555-0132")
    await page.get_by_role("button", name="What I remember").click()
    await dialog.get_by_label("Email").fill("anna@example.org")
    assert await accessibility_faults(page) == []
    await dialog.get_by_role("button", name="Save").click()
    await expect(dialog).to_contain_text("Saved.")
    phone = dialog.locator("form", has_text="Phone")
    await phone.get_by_role("button", name="Remove").click()
    await expect(phone).to_have_count(0)

    async with page.expect_download() as download:
        await dialog.get_by_role("button", name="Download my data").click()
    data = json.loads(Path(await (await download.value).path()).read_bytes())  # noqa: ASYNC240
    assert data["conversations"][0]["facts"] == [{"slot": "email", "value": "anna@example.org"}]

    await page.keyboard.press("Escape")
    await chat.ask("What are my contact details?")
    assert "anna@example.org" in str(model.requests_to("chat")[-1])
    assert "0132" not in str(model.requests_to("chat")[-1])

    await page.get_by_role("button", name="What I remember").click()
    await dialog.get_by_role("button", name="Forget everything").click()
    await dialog.get_by_role("button", name="Delete them").click()
    await chat.shows()


async def test_the_end_of_a_chat_asks_whether_it_solved_it(chat):
    await chat.ask("Thanks, bye")
    await chat.page.get_by_role("button", name="Yes").click()
    await expect(chat.page.get_by_text("Thank you for telling us.")).to_be_visible()
