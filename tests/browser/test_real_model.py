"""Opt-in: REAL_MODEL_URL=… REAL_MODEL=… make test ARGS='-m real_model -s'"""

import os

import pytest

from tests.support.server import Server

pytestmark = pytest.mark.real_model

FACTS = [
    "Please change my address to 18 Alder Street, Salem, OR 97301.",
    "I'll exchange it, no refund.",
]
QUESTIONS = {
    "What address did I give you?": "18 Alder Street",
    "Refund or exchange, what did I decide?": "exchange",
}


async def test_facts_reach_a_real_model_thirty_turns_later(open_chat, tmp_path):
    environment = {
        "OPENAI_BASE_URL": os.environ["REAL_MODEL_URL"],
        "CHATBOT_MODEL": os.environ["REAL_MODEL"],
    }
    with Server(tmp_path, "--demo", environment=environment) as server:
        chat = await open_chat(server.url)
        for text in ["How much is the X200?", *FACTS, *["Okay, thanks."] * 27]:
            await chat.ask(text)
        for question, fact in QUESTIONS.items():
            answer = await chat.ask(question)
            # Whether the answer is right is up to the model, so that is reported and not asserted.
            print(f"{question} {answer!r} (right: {fact in answer})")
            assert fact in server.shell("print(Snapshot.objects.last().request['messages'][0])")
            assert server.shell("print(repr(Reply.objects.last().failure))").strip() == "''"
