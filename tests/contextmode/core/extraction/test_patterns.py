import pytest
from hypothesis import given
from hypothesis import strategies as st

from contextmode.core.extraction.patterns import (
    MAX_MATCHES,
    InvalidPattern,
    PatternFault,
    compile_pattern,
)


def matches(pattern, text):
    return [text[start:end] for start, end in compile_pattern(pattern).spans(text)]


@pytest.mark.parametrize(
    ("pattern", "fault"),
    [
        (" ", PatternFault.EMPTY),
        ("a" * 1001, PatternFault.TOO_LONG),
        (r"\pL{1000}", PatternFault.TOO_COMPLEX),
        ("[a-z]{1000}" * 6, PatternFault.TOO_COMPLEX),
        ("(a{1000}){1000}", PatternFault.REPETITION),
        (r"\d*", PatternFault.MATCHES_NOTHING),
        (r"(?<=size )\d+", PatternFault.LOOKAROUND),
        (r"(a)\1", PatternFault.BACKREFERENCE),
        ("(a", PatternFault.PARENTHESIS),
        ("[a", PatternFault.BRACKET),
        ("[z-a]", PatternFault.RANGE),
        (r"\C", PatternFault.ESCAPE),
        ("\ud800", PatternFault.SYNTAX),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_wrong_or_costly_pattern_is_refused_with_its_fault(pattern, fault):
    with pytest.raises(InvalidPattern) as refusal:
        compile_pattern(pattern)
    assert refusal.value.code == fault


@pytest.mark.parametrize("pattern", ["(a+)+$", "(a|aa)+$", "(.*a){20}$"])
def test_a_pattern_that_would_backtrack_for_ever_ends(pattern):
    assert matches(pattern, "a" * 4000 + "!") == []


def test_the_matches_of_one_pattern_are_limited():
    assert len(matches("a", "a" * 4000)) == MAX_MATCHES


def test_the_value_is_the_first_group_that_matched():
    assert matches(r"size (\d+)|(\d+)码", "Size 42, 43码") == ["42", "43"]


def test_digits_next_to_chinese_stand_at_a_word_edge():
    assert matches(r"\b\d{8}\b", "订单号20240101查一下") == ["20240101"]


def test_a_full_width_mark_in_a_pattern_is_that_mark_and_no_syntax():
    assert matches(r"尺码（(\d+)）", "尺码(42)") == ["42"]


@given(st.text(r"ab\d()[]{}|*+?^$.,12-码（", max_size=12))
def test_any_pattern_is_refused_or_gives_words_of_the_text(source):
    try:
        found = matches(source, "ab 12 码 (a)")
    except InvalidPattern as refusal:
        found = [str(refusal.code)]
    assert all(words and words == words.strip() for words in found)
