from playwright.async_api import expect

from tests.support.model_server import DEFAULT_REPLY

# Headless Chromium cannot produce Safari's order of events, so these are dispatched.
ENTER_229 = """field.dispatchEvent(
    new KeyboardEvent("keydown", {key: "Enter", keyCode: 229, bubbles: true, cancelable: true}))"""
END_COMPOSITION = 'field.dispatchEvent(new CompositionEvent("compositionend"))'


async def test_enter_that_picks_a_chinese_word_does_not_send(chat):
    await chat.field.focus()
    keyboard = await chat.page.context.new_cdp_session(chat.page)
    await keyboard.send(
        "Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5}
    )
    await keyboard.send(
        "Input.dispatchKeyEvent",
        {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229},
    )
    await keyboard.send("Input.insertText", {"text": "你好"})
    await chat.field.press("Enter")
    await chat.shows("你好", DEFAULT_REPLY)


async def test_safaris_enter_just_after_a_composition_does_not_send(chat):
    await chat.field.fill("你好")
    await chat.field.evaluate(f"field => {{ {END_COMPOSITION}; {ENTER_229} }}")
    assert await chat.field.input_value() == "你好"


async def test_real_enter_with_the_input_methods_code_sends(chat):
    await chat.field.fill("你好")
    await chat.field.evaluate(f"field => {ENTER_229}")
    await chat.shows("你好", DEFAULT_REPLY)


async def test_shift_enter_makes_a_line_and_blank_text_is_not_sent(chat):
    await chat.say("   ")
    await chat.field.fill("One")
    await chat.field.press("Shift+Enter")
    await chat.page.keyboard.type("Two\n")
    await chat.shows("One Two", DEFAULT_REPLY)
    assert await chat.bubbles.first.inner_text() == "One\nTwo"


async def test_limit_is_shown_before_it_bites_and_cuts_nothing(chat):
    count = chat.page.locator("#count")
    await expect(count).to_be_hidden()
    await chat.field.fill("a" * 3700)
    await expect(count).to_be_visible()
    await expect(count).to_have_text("3,700 / 4,000")

    await chat.say("a" * 4001)
    await expect(chat.problem).to_contain_text("4,000 characters")
    await expect(chat.field).to_have_value("a" * 4001)
    await chat.shows()

    assert await chat.ask("😀" * 4000) == DEFAULT_REPLY
    await expect(chat.problem).to_be_hidden()
