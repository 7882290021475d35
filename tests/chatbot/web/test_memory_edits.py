"""Edits by a visitor who has no open chat to store them in."""

import pytest

from chatbot.conversations.models import Conversation
from tests.support.visitors import Caller


@pytest.mark.parametrize(
    ("method", "path"), [("delete", "1"), ("post", "1"), ("delete", "notes/1")]
)
def test_an_edit_of_what_the_visitor_does_not_have_opens_no_chat(client, db, method, path):
    send, visitor = getattr(client, method), {"Authorization": f"Visitor {'t' * 43}"}
    assert send(f"/chat/memory/{path}", {"value": "Ann"}, headers=visitor).status_code == 422
    assert not Conversation.objects.exists()


@pytest.mark.parametrize(("kind", "path"), [("facts", ""), ("notes", "notes/")])
async def test_what_an_earlier_chat_left_can_be_removed(server, model, kind, path):
    async with Caller(server, "192.0.2.1") as caller:
        tab = await caller.tab()
        await tab.ask("My name is Ann Lee. I am allergic to nickel.")
        (await caller.post("/chat/leave")).raise_for_status()
        [row] = (await caller.get("/chat/memory")).json()[kind]
        assert (await caller.delete(f"/chat/memory/{path}{row['id']}")).json()[kind] == []
