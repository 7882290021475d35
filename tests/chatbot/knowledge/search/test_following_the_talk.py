import pytest

from chatbot.knowledge.listings import Purpose
from chatbot.knowledge.models import Product

TABLETS = ["Pad 11", "Pad 13 Pro", "Pad Mini"]


@pytest.mark.parametrize(
    ("talk", "product"),
    [
        (["X200怎么样", "这个多少钱"], "X200"),
        (["Tell me about the H7", "Do you ship abroad?", "How much is it?"], "Studio H7"),
        (["How much is the X200?", "And the Pro?"], "X200 Pro"),
        (["Show me tablets", "the second one"], "Pad 13 Pro"),
        (["看看平板", "最后一个有货吗"], "Pad Mini"),
        (["Show me tablets", "the second one", "and the first one?"], "Pad 11"),
        (["Compare the H70 and the H7", "the cheaper one"], "Studio H7"),
        (["X200 Pro多少钱", "X200呢", "便宜的那个有蓝色吗"], "X200"),
        (["看看平板", "最便宜的那个"], "Pad 11"),
        (["Show me tablets", "the most expensive one"], "Pad 13 Pro"),
        (["X200多少钱", "H7多少钱", "刚才那个有货吗"], "X200"),
        (["X200 price", "H7 price", "P10 price", "back to the phone"], "X200"),
        (["X200多少钱", "H7多少钱", "P10多少钱", "最开始那个呢"], "X200"),
        (["X200 price", "H7 price", "what about the other one?"], "X200"),
        (["充电宝多少钱", "P20"], "Power Bank P20"),
        (["云岚耳机多少钱", "降噪的那个"], "Buds 3 Pro"),
    ],
)
def test_the_focus_follows_the_talk(demo, customer, talk, product):
    assert customer.says(*talk) == [product]
    assert customer.found.focus == f"Yunlan {product}"


def test_picking_the_cheapest_is_not_taken_for_bargaining(demo, customer):
    customer.says("看看平板", "最便宜的那个")

    assert customer.found.asked.price
    assert customer.found.policies == ()


def test_the_answer_to_which_one_keeps_the_question(demo, customer):
    customer.says("Is the power bank in stock?", "the second one")

    assert customer.found.asked.stock


def test_a_question_about_the_shop_keeps_the_focus_in_the_background(demo, customer):
    assert customer.says("X200多少钱", "运费多少钱") == []
    assert customer.found.focus == "Yunlan X200"
    assert "包邮" in customer.found.policies[0].answer


def test_it_is_unclear_after_a_list(demo, customer):
    assert customer.says("Show me tablets", "How much is it?") == TABLETS
    assert customer.found.purpose is Purpose.CHOICE


def test_a_product_hidden_since_does_not_move_the_others_up(demo, customer):
    customer.says("Show me tablets")
    Product.objects.filter(name="Yunlan Pad 11").update(visible=False)

    assert customer.says("the second one") == ["Pad 13 Pro"]


@pytest.mark.parametrize(
    ("talk", "products"),
    [
        (["X200和X200 Pro有什么区别"], ["X200", "X200 Pro"]),
        (["Compare the X200 and the Pro"], ["X200", "X200 Pro"]),
        (["H7多少钱", "和H70比呢"], ["Studio H7", "Studio H70"]),
        (["H7 price", "H70 price", "What's the difference?"], ["Studio H7", "Studio H70"]),
        (["K75 price", "compare it with the shield"], ["Keyboard K75", "Shield Case"]),
        (["Show me tablets", "compare the first and the third"], ["Pad 11", "Pad Mini"]),
    ],
)
def test_products_are_compared(demo, customer, talk, products):
    assert sorted(customer.says(*talk)) == products
    assert customer.found.purpose is Purpose.COMPARISON
