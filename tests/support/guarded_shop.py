"""Two small shops for the price guard, one in Chinese and one in English."""

from decimal import Decimal
from zlib import crc32

from chatbot.assistant.guard import Guard, Stopped
from chatbot.knowledge.listings import Knowledge, Listing, Policy, Purpose, VariantListing
from contextmode.core.language import detect_language


def listing(name, price, currency, regular=None, variants=(), **details):
    return Listing(
        id=crc32(name.encode()),
        name=name,
        title=name,
        sku="",
        currency=currency,
        price=price and Decimal(price),
        regular_price=regular and Decimal(regular),
        variants=tuple(VariantListing("", {"": name}, Decimal(cost)) for name, cost in variants),
        **details,
    )


def knowledge(products, *policies):
    policies = tuple(Policy(number, "", text, True) for number, text in enumerate(policies))
    return Knowledge(tuple(products), Purpose.DETAIL, products[0].name, policies)


SHOPS = {
    "CNY": knowledge(
        [
            listing("云岚 X200 手机", "1999", "CNY", variants=[("128GB", 1999), ("256GB", 2299)]),
            listing("云岚 X200 Pro 手机", "2999", "CNY"),
            listing("轻羽降噪耳机", "240", "CNY", regular="300"),
            listing("日式保温杯", "59.9", "CNY", description="刻字另收 15 元。"),
        ],
        "订单满 99 元包邮，不满 99 元收取运费 8 元。",
        "会员享 95 折。满 3000 元减 200 元。",
    ),
    "USD": knowledge(
        [
            listing("Trail Backpack", "80", "USD", variants=[("Small", 80), ("Large", 95)]),
            listing("Trail Backpack Pro", "129", "USD"),
            listing("Merino Wool Beanie", "18", "USD", regular="24"),
            listing("Aero K2 Kettle", "39.90", "USD", description="A spare filter is $4."),
        ],
        "Shipping is $6, and free on orders over $50.",
        "Students get 10% off. Gift wrapping costs $3.",
    ),
}


def guard_for(text, customer=""):
    currency = "CNY" if detect_language(text) == "zh" else "USD"
    return Guard(SHOPS[currency], [customer], currency)


def run(guard, pieces):
    """What was shown, and what stopped the reply, if anything did."""
    shown = ""
    try:
        for piece in pieces:
            shown += guard.feed(piece)
        return shown + guard.finish(), None
    except Stopped as stopped:
        return shown, stopped
