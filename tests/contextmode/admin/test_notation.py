import pytest
from hypothesis import given
from hypothesis import strategies as st

from contextmode.admin import notation

word = st.text('ab鞋 ,，、;:："', min_size=1, max_size=6).map(str.strip).filter(bool)
some_words = st.lists(word, min_size=1, max_size=4, unique=True)


@pytest.mark.parametrize(
    "typed",
    ["shoe size, 鞋码", "shoe size\r\n\r\n鞋码\r\n", " shoe size，鞋码、", "shoe size; 鞋码; 鞋码"],
)
def test_words_are_read_with_any_usual_separator(typed):
    assert notation.read_words(typed) == ["shoe size", "鞋码"]


def test_quotes_keep_a_comma_and_an_inch_mark_stays():
    assert notation.read_words('"1,000", 15", 13"') == ["1,000", '15"', '13"']


def test_a_table_takes_values_with_words_and_words_alone():
    typed = 'red： crimson，红色\nblue, green\nred: ruby\n"16:9": wide'
    assert notation.read_table(typed) == {
        "red": ["crimson", "红色", "ruby"],
        "blue": ["blue"],
        "green": ["green"],
        "16:9": ["wide"],
    }


@given(some_words)
def test_written_words_are_read_back(words):
    assert notation.read_words(notation.write_words(words)) == words


@given(st.dictionaries(word, some_words, max_size=3))
def test_a_written_table_is_read_back(table):
    assert notation.read_table(notation.write_table(table)) == table
