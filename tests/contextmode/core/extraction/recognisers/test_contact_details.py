"""Addresses, phone numbers, emails and names."""

import pytest

from tests.support.extraction import values


@pytest.mark.parametrize(
    ("sentence", "address"),
    [
        ("get it to {} before the weekend", "58 Larch Hollow Rd Stowe VT 05672"),
        ("im at {} can you ship there", "45 harlow street apt 2 portland me 04101"),
        ("{} is the address", "Flat 2, 14 Canal Street, Leeds LS1 4BR"),
        ("use {} thanks", "PO Box 417, Moab, UT 84532"),
        ("我搬家了现在住{}谢谢", "厦门市思明区莲前西路281号302室"),
        ("麻烦寄{}明天能到吗", "江苏省徐州市丰县欢口镇李庄村王楼组"),
        ("送到{}就行", "万科金域蓝湾二期6号楼1单元801室"),
    ],
)
def test_an_address_is_cut_out_of_a_sentence_without_punctuation(sentence, address):
    assert values(sentence.format(address))["address"] == address


def test_the_lines_of_an_address_are_joined():
    assert values("18 Harbor Road\nDover, DE 19901") == {
        "address": "18 Harbor Road, Dover, DE 19901"
    }


@pytest.mark.parametrize(
    "text", ["上海能包邮吗", "I want 2 mountain road bikes", "Is your store at 18 Harbor Road?"]
)
def test_a_city_a_product_or_the_shops_own_place_is_no_address(text):
    assert "address" not in values(text)


@pytest.mark.parametrize(
    ("text", "phone"),
    [
        ("１３８ ００１３ ８０００", "+8613800138000"),
        ("座机0571-88886666", "+8657188886666"),
        ("(212) 555-0147", "+12125550147"),
        ("+44 20 7946 0958", "+442079460958"),
        ("call me on 555 0188", "555 0188"),
        ("555 0188", None),
    ],
)
def test_a_phone_is_in_e164_where_it_is_valid(text, phone):
    assert values(text).get("phone") == phone


def test_a_national_number_is_read_in_the_shops_countries():
    assert values("020 7946 0958", countries=("GB",)) == {"phone": "+442079460958"}


@pytest.mark.parametrize(
    ("text", "email"),
    [
        ("发到ｗａｎｇ＠ｅｘａｍｐｌｅ．ｃｏｍ就行", "wang@example.com"),
        ("It's Pat+shop@example.co.uk.", "Pat+shop@example.co.uk"),
        ("2 mugs @ 5.00", None),
    ],
)
def test_an_email_ends_where_the_sentence_goes_on(text, email):
    assert values(text).get("email") == email


@pytest.mark.parametrize(
    ("asked", "text", "name"),
    [
        ("", "The name's Bridget O'Neill", "Bridget O'Neill"),
        ("", "我姓刘，刘思远", "刘思远"),
        ("", "I'm Looking for a kettle", None),
        ("", "Dana Whitlock", None),
        ("May I have your name?", "Dana Whitlock", "Dana Whitlock"),
        ("May I have your name?", "why do you need it", None),
        ("怎么称呼您？", "上官婉", "上官婉"),
    ],
)
def test_a_name_is_introduced_or_asked_for(asked, text, name):
    assert values(text, asked=asked).get("name") == name
