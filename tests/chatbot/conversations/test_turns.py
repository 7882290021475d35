import pytest
from django.utils import timezone

from chatbot.conversations import accepting, claims
from chatbot.conversations.models import Conversation
from chatbot.conversations.refusals import RefusedError
from chatbot.knowledge.models import Product
from tests.support.model_server import CUT, HTML, Reply, Status
from tests.support.talk import Talk

pytestmark = pytest.mark.usefixtures("demo")


def test_a_burst_of_messages_gets_one_reply():
    talk = Talk()
    assert [talk.send(text).starts_reply for text in ("Hi", "How much", "is the X20?")] == [
        *(True, False, False)
    ]
    assert talk.begin()() is False
    assert (len(talk.texts), talk.reply.from_seq, talk.reply.asked_seq) == (4, 1, 3)


def test_a_message_sent_in_mid_reply_gets_its_own():
    talk = Talk()
    talk.send("Hi")
    store = talk.begin()
    talk.send("How much is the X20?")
    assert store() is True
    talk.begin()()
    assert talk.request["messages"][-1] == {"role": "user", "content": "How much is the X20?"}


def test_a_key_is_stored_once_and_only_for_the_same_text():
    talk = Talk()
    assert talk.send("Hi", key="a").seq == talk.send("Hi", key="a").seq == 1
    with pytest.raises(RefusedError, match="key_reused"):
        talk.send("Bye", key="a")


def test_a_reply_whose_lease_was_taken_over_is_not_stored():
    talk = Talk()
    talk.send("Hi")
    slow = talk.begin()
    assert claims.take(talk.id) is None
    Conversation.objects.update(reply_due_at=timezone.now())
    talk.begin()()
    slow()
    assert len(talk.texts) == 2


def test_a_full_chat_says_so(monkeypatch):
    monkeypatch.setattr(accepting, "MAX_TURNS", 2)
    with pytest.raises(RefusedError, match="too_long"):
        Talk().chatter(3)


def test_the_snapshot_is_the_request_that_was_sent_and_usage_is_recorded(model_server):
    model_server.reply(Reply("Hello there.", usage=(120, 3)))
    talk = Talk()
    assert talk.say("Hi") == "Hello there."
    assert [talk.request] == model_server.requests
    assert list(talk.row.calls.values_list("prompt_tokens", "completion_tokens")) == [(120, 3)]


@pytest.mark.parametrize("fault", [Status(500), Status(429), ["It costs", CUT], HTML])
def test_the_built_in_responder_stands_in_for_a_failing_model(model_server, fault):
    model_server.reply(fault)
    talk = Talk()
    assert talk.say("How much is the X20?").startswith("Yunlan X20: ")
    assert talk.reply.responder == "built_in"
    assert talk.row.model_failed


def test_an_invented_price_is_replaced_by_the_true_one_and_kept_for_staff(model_server):
    model_server.reply(["The X20 is only ¥1", "23 today."])
    talk = Talk()
    assert "123" not in talk.say("How much is the X20?")
    assert talk.reply.cards[0]["price"] in talk.reply.message.text
    assert "¥123" in talk.reply.guard_text


def test_a_price_is_fresh_from_the_catalogue():
    talk = Talk()
    talk.say("How much is the Fold F2?")
    product = Product.objects.get(name="Yunlan Fold F2")
    product.variants.update(price=4321, sale_price=None)
    assert "4,321" in talk.say("And how much is it now?")


def test_the_pages_product_needs_no_name():
    assert "X200 Pro" in Talk().say("这个多少钱", product="YL-X200P")


def test_agents_are_chosen_by_cue_words_and_keep_the_chat_until_another_is_cued():
    talk, agents = Talk(), []
    for text in ("How much is the X20?", "When will it ship?", "Okay", "I want a refund"):
        talk.say(text)
        agents.append(talk.reply.message.agent)
    assert agents == ["sales", "delivery", "delivery", "after-sales"]


def test_the_bots_words_make_no_fact(model_server):
    model_server.reply("Write to help@example.com, or ring 415-555-0132.")
    talk = Talk()
    talk.say("Hi")
    assert talk.facts == {}


def test_past_the_daily_cap_no_model_is_called(model_server, set_shop):
    set_shop(daily_cap=1).prices.create(model="chat", prompt=1000, completion=0)
    model_server.reply(Reply("Hello.", usage=(600, 2)))
    talk = Talk().chatter(14)
    assert len(model_server.requests) == 2
    assert talk.reply.failure == "spending_cap"
    assert talk.row.session.summaries.get().author == "extractive"


def test_prompts_are_logged_only_when_asked_for(settings, caplog):
    caplog.set_level("DEBUG")
    Talk().say("A private remark")
    assert "private" not in caplog.text
    settings.CHATBOT_LOG_PROMPTS = True
    Talk().say("A private remark")
    assert "private" in caplog.text
