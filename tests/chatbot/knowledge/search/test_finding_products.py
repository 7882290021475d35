import pytest
from hypothesis import given
from hypothesis import strategies as st

from chatbot.knowledge.listings import Purpose
from chatbot.knowledge.models import Product
from chatbot.knowledge.retrieval import current_catalogue, search_faq, search_products


@pytest.mark.parametrize(
    ("message", "product"),
    [
        ("How much is the X200?", "X200"),
        ("How much is the X200 Pro?", "X200 Pro"),
        ("x200pro价格", "X200 Pro"),
        ("Ｘ２００ Pro Max 多少钱", "X200 Pro Max"),
        ("X20多少钱", "X20"),
        ("X200青春版有货吗", "X200 Lite"),
        ("折叠屏多少钱", "Fold F2"),
        ("price of YL-X200", "X200"),
        ("how much is the keybaord", "Keyboard K75"),
        ("how much is the shield", "Shield Case"),
        ("键盘多少钱", "Keyboard K75"),
        ("Do you have a case for the X200?", "Shield Case"),
        ("not the X200, the X100", "X100"),
    ],
)
def test_a_product_is_found_by_what_customers_call_it(demo, customer, message, product):
    assert customer.says(message) == [product]


def test_every_product_is_found_by_its_name_in_both_languages(demo, customer):
    for product in Product.objects.all():
        chinese = product.translations["zh"]["name"]
        for message in (f"How much is the {product.name}?", f"{chinese}多少钱"):
            customer.says(message)
            assert (customer.found.focus, customer.found.asked.price) == (product.name, True)
            assert search_products(message)[0].id == product.pk


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("Do you have the X300?", "X300"),
        ("X200 Ultra多少钱", "X200 Ultra"),
        ("Do you sell fridges?", "fridges"),
        ("你们卖冰箱吗", "冰箱"),
    ],
)
def test_what_the_shop_lacks_is_not_taken_for_its_nearest_product(demo, customer, message, words):
    customer.says(message)

    assert (customer.found.not_sold, customer.found.focus) == (words, None)


def test_a_word_in_another_language_than_the_catalogues_is_not_denied(stock, customer):
    stock("Hoodie")
    customer.says("你们卖卫衣吗")

    assert not customer.found.not_sold


@pytest.mark.parametrize(
    ("message", "product"),
    [
        ("懒人沙法多少钱", "日式和风懒人沙发"),
        ("给狗用的牵引绳", "夜间反光宠物牵引绳"),
        ("do you have tshirts?", "V-Neck T-Shirt"),
        ("sunglases price", "Sunglasses"),
        ("the one with the zipper", "Hoodie with Zipper"),
        ("货号00123多少钱", "保温杯"),
    ],
)
def test_a_catalogue_without_aliases_is_searched_as_well(stock, customer, message, product):
    stock("日式和风懒人沙发", "夜间反光宠物牵引绳", {"name": "保温杯", "sku": "00123"})
    stock("V-Neck T-Shirt", "Sunglasses", "Hoodie", "Hoodie with Zipper")

    assert customer.says(message) == [product]


@pytest.mark.parametrize("message", ["充电宝多少钱", "How much is the power bank?"])
def test_the_bot_asks_where_two_fit(demo, customer, message):
    assert customer.says(message) == ["Power Bank P10", "Power Bank P20"]
    assert (customer.found.purpose, customer.found.focus) == (Purpose.CHOICE, None)


@pytest.mark.parametrize(
    "message", ["Ship it to room S2, 5 Hill Road", "My order number is X200-1234", "a 10 year old"]
)
def test_an_address_or_a_reference_names_no_product(demo, message):
    assert current_catalogue().mentions(message) == []


def test_any_text_can_be_searched_for(demo, customer):
    pieces = [
        "X200",
        " Pro",
        "第二个",
        "的那个",
        "cheaper one",
        "比呢",
        "一共",
        "2",
        " ",
        "?",
        "500",
    ]

    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=5), max_size=8).map("".join))
    def search(text):
        assert len(customer.says(text)) <= 4
        assert len(search_products(text)) <= 5
        assert len(search_faq(text)) <= 5

    search()
