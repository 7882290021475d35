"""Small shops for the price guard, in Chinese and in English."""

from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from zlib import crc32

from chatbot.assistant.guard import Guard, Stopped
from chatbot.assistant.guard.ground_truth import GroundTruth
from chatbot.knowledge.listings import Listing, Policy, VariantListing
from chatbot.knowledge.search.names import Names

REPLIES = Path(__file__).parents[1] / "chatbot/assistant/guard/replies"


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
    """A shop whose first product is the one in hand."""
    names, by_id = Names(), {product.id: product for product in products}
    for product in products:
        names.add(product.id, [product.name], [])
    return GroundTruth(
        products[0].currency if products else "USD",
        "en",
        names=lambda: names,
        listings=lambda ids: [by_id[pk] for pk in ids],
        policies=lambda sentence: [Policy(n, "", text) for n, text in enumerate(policies)],
        in_hand=products[:1],
        discussed=products,
    )


SHOPS = {
    "phones": knowledge(
        [
            listing("云岚 X200 手机", "1999", "CNY", variants=[("128GB", 1999), ("256GB", 2299)]),
            listing("云岚 X200 Pro 手机", "2999", "CNY"),
            listing("轻羽降噪耳机", "240", "CNY", regular="300"),
            listing("日式保温杯", "59.9", "CNY", description="刻字另收 15 元。"),
        ],
        "订单满 99 元包邮，不满 99 元收取运费 8 元。",
        "会员享 95 折。满 3000 元减 200 元。",
    ),
    "outdoors": knowledge(
        [
            listing("Trail Backpack", "80", "USD", variants=[("Small", 80), ("Large", 95)]),
            listing("Trail Backpack Pro", "129", "USD"),
            listing("Merino Wool Beanie", "18", "USD", regular="24"),
            listing("Aero K2 Kettle", "39.90", "USD", description="A spare filter is $4."),
        ],
        "Shipping is $6, and free on orders over $50.",
        "Students get 10% off. Gift wrapping costs $3.",
    ),
    "home": knowledge(
        [
            listing("净界 S7 扫地机器人", "2499", "CNY", regular="2999"),
            listing("净界 S7 Max 扫地机器人", "3699", "CNY", description="上门安装费 80 元。"),
            listing("水洗棉四件套", "250", "CNY", variants=[("1.5米", 250), ("1.8米", 290)]),
            listing("乳胶枕", "129", "CNY", description="高 10 厘米，含 93% 天然乳胶。"),
            listing("头层牛皮沙发", "12000", "CNY"),
        ],
        "单笔订单满 199 元免运费，不足 199 元收 10 元运费。新疆、西藏另加 20 元。",
        "新用户首单立减 30 元。非质量问题退货，运费 12 元由买家承担。",
    ),
    "office": knowledge(
        [
            listing("Nimbus 14 Laptop", "1200", "USD", variants=[("512GB", 1200), ("1TB", 1450)]),
            listing("Nimbus 16 Laptop", "1699", "USD", regular="1899"),
            listing("Vista 27 Monitor", "329.99", "USD", description="4K at 144 Hz."),
            listing("Ergo Chair", "450", "USD", description="Assembly is available for $40."),
            listing("USB-C Cable", "12.50", "USD", variants=[("1 m", "12.5"), ("2 m", 16)]),
        ],
        "Standard delivery is free from $75; otherwise it is $7.95. Express delivery costs $19.",
        "Opened items carry a 15% restocking fee. Subscribers get 5% off their first order.",
    ),
    "coffee": knowledge(
        [
            listing("Barista One Espresso Machine", "549", "GBP", regular="599"),
            listing("Barista Duo Espresso Machine", "899", "GBP"),
            listing("Burr Grinder G5", "119.99", "GBP", description="40 settings, 250 g hopper."),
            listing("House Blend Beans", "9.50", "GBP", variants=[("250g", "9.5"), ("1kg", 32)]),
        ],
        "UK delivery is £4.99, or free when you spend £40 or more. Next-day delivery is £8.50.",
        "Subscribe to save 15% on beans. An extended warranty costs £49.",
    ),
    "babies": knowledge(
        [
            listing("小熊 T3 婴儿推车", "899", "CNY", regular="1099"),
            listing("小熊 T5 婴儿推车", "1599", "CNY", description="可坐可躺，承重 22 公斤。"),
            listing("云柔纸尿裤", "89", "CNY", variants=[("M码", 89), ("XL码", 99)]),
            listing("恒温调奶器", "168.5", "CNY"),
        ],
        "全场满 88 元包邮，未满收 6 元运费。顺丰加急需补 15 元。",
        "纸尿裤两包及以上享 9 折。新会员可领 20 元优惠券。",
    ),
}


def guard_for(shop, customer=""):
    return guard_of(SHOPS[shop], customer)


def guard_of(truth, customer="", **more):
    named = [pk for match in truth.names().find(customer) for pk in match.ids[:1]]
    in_hand = truth.listings(named) or truth.in_hand
    return Guard(replace(truth, **{"customer_texts": [customer], "in_hand": in_hand, **more}))


def feed(guard, piece, last=False):
    guard.add(piece, last=last)
    return guard.release()


def labelled_replies():
    """Model-labelled replies, in a file for each shop.

    A line is the verdict, the reply, and after " <- " what the customer said.
    """
    for path in sorted(REPLIES.glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            verdict, _, rest = line.partition(" ")
            reply, _, customer = rest.replace("\\n", "\n").partition(" <- ")
            yield path.stem, verdict, reply, customer


def run(guard, pieces):
    """What was shown, and what stopped the reply, if anything did."""
    shown = ""
    try:
        for piece in pieces:
            shown += feed(guard, piece)
        return shown + feed(guard, "", last=True), None
    except Stopped as stopped:
        return shown, stopped
