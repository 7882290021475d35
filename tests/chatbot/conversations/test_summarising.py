from contextlib import suppress

import pytest
from django.db import DataError
from django.utils import timezone

from chatbot.conversations.models import Conversation
from chatbot.conversations.turn import postprocess
from chatbot.conversations.turn.lease import MAX_ATTEMPTS
from contextmode.models import Summary
from tests.support.model_server import Reply, Status
from tests.support.talk import Talk

pytestmark = pytest.mark.django_db


def test_the_helper_writes_the_summary_and_the_next_prompt_holds_it(model_server):
    model_server.reply("The customer chatted. Latest topic: the weather.", model="helper")
    talk = Talk().chatter(12)
    assert model_server.requests_to("helper") == []

    talk.chatter(2)
    assert len(model_server.requests_to("helper")) == 1
    assert '[Conversation summary]\n"The customer chatted.' in talk.prompt
    assert not talk.row.pending


@pytest.mark.parametrize(
    ("answer", "failure"),
    [
        (Status(500), "server"),
        ("Error: overloaded", "untrue"),
        ("They were quoted $77.", "untrue"),
        ("服務器繁忙", "untrue"),
        (Reply("They will buy it unless", finish_reason="length"), "truncated"),
    ],
)
def test_an_extractive_summary_stands_in_for_a_bad_one(model_server, answer, failure):
    model_server.reply(answer, model="helper")
    summary = Talk().chatter(13).row.session.summaries.get()
    assert (summary.author, summary.failure) == ("extractive", failure)


def test_a_long_summary_is_cut_to_500_characters_and_keeps_the_latest_topic(model_server):
    model_server.reply("The customer chatted on. " * 40 + "Latest topic: rain.", model="helper")
    text = Talk().chatter(13).row.session.summaries.get().text
    assert len(text) <= 500
    assert text.endswith("Latest topic: rain.")


def test_a_summary_that_cannot_be_stored_is_not_paid_for_again_and_again(model_server, monkeypatch):
    def refuse(*args, **kwargs):
        raise DataError

    talk = Talk().chatter(12)
    talk.send("Lovely weather today.")
    talk.answer()
    with monkeypatch.context() as broken:
        broken.setattr(Summary, "save", refuse)
        for _ in range(2 * MAX_ATTEMPTS):
            Conversation.objects.exclude(work_due_at=None).update(work_due_at=timezone.now())
            with suppress(DataError):
                postprocess.work(talk.id)

    assert len(model_server.requests_to("helper")) == MAX_ATTEMPTS
    assert not talk.row.pending
    assert talk.chatter(1).row.session.summaries.exists()
