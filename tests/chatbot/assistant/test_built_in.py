import pytest

from tests.support.talk import Talk

pytestmark = pytest.mark.usefixtures("demo")


@pytest.mark.parametrize(
    ("given", "question", "answer"),
    [
        ("我的收货地址改成上海市浦东新区世纪大道100号", "我之前说的地址是什么", "世纪大道100号"),
        ("我决定换货，不想退款了", "我决定退还是换", "换货"),
        ("Please ship to 18 Alder Street, Salem, OR 97301", "Where is it going again?", "18 Alder"),
        ("I'm allergic to latex.", "What did I say I'm allergic to?", "latex"),
    ],
)
def test_it_reads_back_thirty_turns_later_to_that_customer_alone(given, question, answer):
    talk = Talk(customer="ann")
    talk.say(given)
    assert answer in talk.chatter(30).say(question)
    assert answer not in Talk(customer="bob").say(question)


def test_a_policy_question_keeps_the_product_in_focus():
    talk = Talk()
    assert "¥" in talk.say("X200 Pro多少钱？")
    assert "发票" in talk.say("那这个能开发票吗")
    assert talk.facts == {"product": "Yunlan X200 Pro"}
    assert talk.reply.sources


def test_it_sees_only_what_the_profile_sends():
    talk = Talk(profile="window")
    talk.say("My order number is 48210937")
    assert "48210937" not in talk.chatter(7).say("What was my order number?")


def test_it_says_when_it_does_not_know():
    talk = Talk()
    assert talk.say("Who won the match?").startswith("Sorry, I don't know")
    assert talk.reply.unanswered


def test_it_notes_a_wish_and_claims_nothing():
    answer = Talk().say("I want a refund")
    assert "noted your decision: refund" in answer
    assert "I can't place, change or refund orders myself. Would you like" in answer
