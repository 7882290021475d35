"""Sums, days, counts and references."""

import pytest

from tests.support.extraction import extract, values


@pytest.mark.parametrize(
    ("text", "amount", "fields"),
    [
        ("预算三千五", "3500", {"currency": "CNY"}),
        ("1.2万以内", "12000", {"currency": "CNY", "bound": "max"}),
        ("预算3到5千", "3000-5000", {"currency": "CNY"}),
        ("三四百块", "300-400", {"currency": "CNY"}),
        ("九块九", "9.9", {"currency": "CNY"}),
        ("about $1.2k", "1200", {"currency": "USD"}),
        ("at least two hundred euros", "200", {"currency": "EUR", "bound": "min"}),
        ("between £50 and £75", "50-75", {"currency": "GBP"}),
        ("1.299,50 €", "1299.5", {"currency": "EUR"}),
    ],
)
def test_a_sum_is_a_decimal_with_its_currency_and_bound(text, amount, fields):
    [found] = extract(text).findings
    assert (found.slot, found.value, found.fields) == ("amount", amount, fields)


def test_a_dollar_is_the_shops_own():
    assert extract("under $50", currency="CAD").findings[0].fields["currency"] == "CAD"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("下周三送到", "2026-06-17"),
        ("大后天送", "2026-06-13"),
        ("月底前要", "2026-06-30"),
        ("二〇二七年三月八日", "2027-03-08"),
        ("I need it by March 8", "2027-03-08"),
        ("I ordered it on March 8", "2026-03-08"),
        ("deliver in two weeks", "2026-06-24"),
        ("by 25/12/2026", "2026-12-25"),
        ("by 30 February", None),
    ],
)
def test_a_day_is_resolved_against_the_message(text, day):
    assert values(text).get("date") == day


@pytest.mark.parametrize(("country", "day"), [("US", "2027-03-07"), ("GB", "2027-07-03")])
def test_the_shops_country_says_which_figure_is_the_month(country, day):
    assert values("by 3/7/2027", countries=(country,)) == {"date": day}


@pytest.mark.parametrize(
    ("text", "count"),
    [("来两台", "2"), ("要二十箱", "20"), ("I need half a dozen", "6"), ("I'll have 3", "3")],
)
def test_a_wanted_count_is_an_integer(text, count):
    assert values(text) == {"quantity": count}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("单号：ＡＢ２０２５０３０７８８", "AB2025030788"),
        ("my order no. is wx-99120-b.", "wx-99120-b"),
        ("any news on #10423?", "10423"),
        ("快递单号SF1234567890123查不到", None),
    ],
)
def test_an_order_number_is_kept_as_typed(text, code):
    assert values(text).get("order_id") == code


@pytest.mark.parametrize(
    "text",
    [
        "电池是5000毫安的吗",
        "十分感谢，千万别发错了",
        "买一送一",
        "Is it 27 inch and 144 Hz?",
        "May I ask something?",
        "a 3/8 inch bolt",
        "Which one is better?",
        "kids under 1½",
    ],
)
def test_measures_and_figures_of_speech_are_no_facts(text):
    assert values(text) == {}
