import pytest

from tests.support.contexts import SMALL_TALK, prompt_for, seen, text_of


@pytest.mark.parametrize(
    ("asked", "said", "question"),
    [
        ("Hello.", "I'm allergic to latex.", "Are these gloves safe for me?"),
        ("Hello.", "I'm allergic to latex.", "Do the gloves have latex in them?"),
        ("What is your username?", "quietotter", "Which login did I give you?"),
        ("Hello.", "It's for a flat in Leeds.", "Which city did I mention?"),
        ("Hello.", "Come at half past four.", "What time did I ask for?"),
        ("您好。", "我对花生过敏。", "这个零食我能吃吗，会不会过敏？"),
        ("您好。", "想尝尝你们的桂花糕。", "我之前说想吃什么来着？"),
    ],
)
def test_what_no_slot_covers_survives_a_careless_summary(asked, said, question):
    assert said in text_of(prompt_for(question, ("Hi", asked), (said, "I see."), *SMALL_TALK))


@pytest.mark.parametrize(
    "question", ["Thanks!", "What time do you open?", "Do you sell tents?", "好的"]
)
def test_nothing_comes_back_for_a_question_that_needs_nothing(question):
    chat = [("I'm allergic to latex.", "I see."), ("Come at 4 pm, to Leeds.", "Fine."), *SMALL_TALK]
    assert "recalled" not in prompt_for(question, *chat).receipt.tokens_by_section


def test_a_superseded_value_comes_back_marked_and_with_the_one_that_stands():
    chat = [
        ("My gran lives at 18 Alder Street.", "Noted."),
        ("No, 7 Fir Road.", "Noted."),
        *SMALL_TALK,
    ]
    observed = [seen("address", "18 Alder Street"), seen("address", "7 Fir Road", 2)]
    text = text_of(prompt_for("What did I say about my gran?", *chat, observed=observed))
    assert '18 Alder Street." (outdated, since changed: Delivery address)' in text
    assert '- Delivery address: "7 Fir Road" (changed; no longer "18 Alder Street")' in text


def test_a_withheld_fact_does_not_slip_in_as_a_recalled_message():
    chat = [("My order number is 48210937.", "Noted."), *SMALL_TALK]
    observed = [seen("order_id", "48210937")]
    assert "48210937" not in text_of(prompt_for("Can I order by fax?", *chat, observed=observed))
