"""Short ways to ask the model client something."""

from chatbot import llm


def question(text="Hello", *, stream=True, **options):
    return llm.chat_request(
        "chat", [{"role": "user", "content": text}], 50, stream=stream, **options
    )


async def events(request=None):
    return [event async for event in llm.stream(request or question())]
