"""A shop imports its own files, and the built-in responder remembers a customer for 30 turns."""

from dataclasses import dataclass
from itertools import cycle, islice

import pytest
from playwright.async_api import expect

from tests.support.server import Server


@dataclass
class Story:
    locale: str
    currency: str
    catalogue: str
    faq: str
    # Pairs of what the customer says and what the reply must hold.
    opening: list
    small_talk: list
    recall: list


CHINESE = Story(
    locale="zh-CN",
    currency="CNY",
    catalogue="商品名称,售价,库存\n青瓷茶壶,268,12\n青瓷茶杯,39,80\n竹制茶盘,159,5\n",
    faq="question,answer\n能开发票吗,可以开电子发票。\n多久发货,付款后两天内发货。\n",
    opening=[
        ("青瓷茶壶多少钱？", "268"),
        ("那这个能开发票吗", "可以开电子发票"),
        ("这个多少钱来着", "268"),
        ("我的收货地址改成上海市浦东新区世纪大道100号", "世纪大道100号"),
        ("我决定换货，不想退款了", "换货"),
    ],
    small_talk=["多久发货", "好的，谢谢", "竹制茶盘有货吗", "我再想想"],
    recall=[("我之前说的地址是什么", "上海市浦东新区世纪大道100号"), ("我决定退还是换", "换货")],
)
ENGLISH = Story(
    locale="en-US",
    currency="USD",
    catalogue="Name,Price,Stock\nCeladon Teapot,42.50,12\nCeladon Cup,9,80\nBamboo Tray,24,5\n",
    faq=(
        "question,answer\nCan I get an invoice?,We email an invoice with every order.\n"
        "When do you ship?,We ship within two days.\n"
    ),
    opening=[
        ("How much is the Celadon Teapot?", "$42.50"),
        ("Can I get an invoice for that?", "We email an invoice"),
        ("How much was it again?", "$42.50"),
        ("Change my delivery address to 742 Maple Avenue, Springfield, IL 62704", "742 Maple"),
        ("I've decided to exchange it, I don't want a refund", "exchange"),
    ],
    small_talk=["When do you ship?", "OK, thanks", "Is the Bamboo Tray in stock?", "Let me think"],
    recall=[
        ("What address did I give you earlier?", "742 Maple Avenue, Springfield, IL 62704"),
        ("Did I decide on a refund or an exchange?", "exchange"),
    ],
)


@pytest.mark.parametrize("story", [CHINESE, ENGLISH], ids=["zh", "en"])
async def test_customer_is_remembered_at_turn_30_and_a_stranger_learns_nothing(
    story, open_chat, tmp_path
):
    server = Server(tmp_path)
    (tmp_path / "catalogue.csv").write_text(story.catalogue, "utf-8")
    (tmp_path / "faq.csv").write_text(story.faq, "utf-8")
    server.run("import_catalog", tmp_path / "catalogue.csv", "--currency", story.currency)
    server.run("import_faq", tmp_path / "faq.csv")

    with server:
        customer = await open_chat(server.url, locale=story.locale)
        for words, expected in story.opening:
            assert expected in await customer.ask(words)
        for words in islice(cycle(story.small_talk), 29 - len(story.opening)):
            await customer.ask(words)

        stranger = await open_chat(server.url, locale=story.locale)
        for question, fact in story.recall:
            assert fact in await customer.ask(question)
            assert fact not in await stranger.ask(question)
        await expect(stranger.bubbles).to_have_count(2 * len(story.recall))
