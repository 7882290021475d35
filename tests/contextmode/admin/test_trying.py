import pytest

from contextmode.models import Observation, SlotRule
from contextmode.services import backtests
from tests.support.admin_pages import url, words

TRY, TRY_DRAFT, BACKTEST = (url(f"slotrule_{name}") for name in ("try", "try_draft", "backtest"))


def test_the_typed_words_are_highlighted_and_the_value_normalised(operator):
    response = operator.post(TRY, {"try-text": "<b>预算</b>，三千五百元"})
    assert "&lt;b&gt;预算&lt;/b&gt;" in response.text
    assert ">三千五百元</mark>" in response.text
    assert "<b>3500</b>" in response.text


def test_the_bots_question_gives_a_bare_answer_its_meaning(operator):
    answer = {"try-text": "Dana Whitlock"}
    assert "No rule finds" in words(operator.post(TRY, answer))
    asked = operator.post(TRY, answer | {"try-question": "What is your name?"})
    assert "<b>Dana Whitlock</b>" in asked.text


@pytest.mark.parametrize(
    ("priority", "verdict"),
    [
        (
            900,
            "Shoe size won “42” over Amount. “this draft” has priority 900, and “rival” only 800",
        ),
        (700, "Amount won “42” over Shoe size. “rival” has priority 800"),
        (800, "both have priority 800"),
    ],
)
def test_a_conflict_names_its_winner_and_why(operator, draft, size, priority, verdict):
    other = type(size).objects.create(name="other", label="Amount")
    other.rules.create(key="rival", kind="pattern", pattern=r"\d+", priority=800)
    response = operator.post(TRY_DRAFT, draft | {"priority": priority, "try-text": "size 42"})
    assert verdict in words(response)


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ({"enabled": ""}, "not enabled"),
        ({"cues": "boots"}, "none of the words that it needs"),
        ({"forbidden": "screen"}, "Not with these nearby"),
        ({"not_asked": "tv", "try-question": "Which TV?"}, "rules it out"),
        ({"statements_only": "on"}, "a question or a condition"),
    ],
)
def test_a_near_miss_names_what_stood_in_the_way(operator, draft, condition, reason):
    text = words(
        operator.post(TRY_DRAFT, draft | condition | {"try-text": "Is screen size 42 ok?"})
    )
    assert "would take “42”" in text
    assert reason in text


def test_a_draft_stands_in_for_its_saved_rule_and_is_not_saved(operator, draft, size):
    rule = size.rules.create(key="size", kind="pattern", pattern="large")
    typed = draft | {"try-text": "large, size 42", "examples": "large"}
    response = operator.post(url("slotrule_try_draft", rule.pk), typed)
    assert response.text.count("<mark") == 1
    assert "“large” must match, but gives nothing" in words(response)
    assert size.rules.get().pattern == "large"


@pytest.mark.parametrize("address", [TRY_DRAFT, BACKTEST])
def test_a_broken_draft_is_explained(operator, draft, address):
    assert "no partner" in words(operator.post(address, draft | {"pattern": "("}))


def test_too_long_a_text_is_refused(operator):
    assert "4000" in words(operator.post(TRY, {"try-text": "a" * 4001}))


def shifts(response, outcome):
    return [
        (shift.message.text, [each.value for each in shift.old], [each.value for each in shift.new])
        for shift in getattr(response.context["backtest"], outcome).shown
    ]


def test_a_backtest_shows_what_is_gained_lost_and_changed(operator, draft, size, chat):
    rule = size.rules.create(key="size", kind="pattern", pattern=r"size (\d\d|large)")
    chat("size 42", "Try size 43.5", "size 44.5", "Ok", "size large", "Ok", "eu 39")
    before = Observation.objects.count(), SlotRule.history.count()

    pattern = r"(?:size|eu) (\d\d(?:\.5)?)"
    response = operator.post(url("slotrule_backtest", rule.pk), draft | {"pattern": pattern})

    assert shifts(response, "gained") == [("eu 39", [], ["39"])]
    assert shifts(response, "lost") == [("size large", ["large"], [])]
    assert shifts(response, "changed") == [("size 44.5", ["44"], ["44.5"])]
    assert (Observation.objects.count(), SlotRule.history.count()) == before


def test_a_backtest_shows_what_another_slot_loses(operator, draft, chat):
    chat("My order number is 55012873")
    response = operator.post(BACKTEST, draft | {"pattern": r"\d+", "priority": 999})
    assert shifts(response, "lost") == [("My order number is 55012873", ["55012873"], [])]


def test_a_backtest_follows_the_bots_questions(operator, draft, chat):
    chat("41", "What size do you wear?", "42")
    response = operator.post(BACKTEST, draft | {"pattern": r"\d\d", "asked": "size"})
    assert shifts(response, "gained") == [("42", [], ["42"])]


def test_a_backtest_reads_the_latest_within_its_limits(operator, draft, chat, monkeypatch):
    monkeypatch.setattr(backtests, "MAX_CONVERSATIONS", 2)
    monkeypatch.setattr(backtests, "MAX_MESSAGES_EACH", 2)
    for number in (41, 42, 43):
        chat("size 30", "Sure?", f"size {number}")
    response = operator.post(BACKTEST, draft)
    assert [new for _, _, new in shifts(response, "gained")] == [["43"], ["42"]]
    assert "the latest 2 conversations, and the last 2 messages" in words(response)


def test_a_backtest_says_when_it_ran_out_of_time(operator, draft, chat, monkeypatch):
    monkeypatch.setattr(backtests, "MAX_SECONDS", 0)
    chat("size 41", "Sure?", "size 42")
    response = operator.post(BACKTEST, draft)
    assert response.context["backtest"].messages == 1
    assert "stopped early" in words(response)
