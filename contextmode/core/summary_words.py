"""What the extractive summariser looks for, and how it words it, by language."""

import re
from dataclasses import dataclass

from contextmode.core.language import Language

# Each topic's name and cue words, in English and in Chinese.
TOPICS: list[tuple[dict[Language, str], tuple[str, ...]]] = [
    ({"en": "invoices", "zh": "发票"}, ("invoice", "receipt", "vat", "发票", "开票")),
    ({"en": "returns", "zh": "退换货"}, ("return", "refund", "exchange", "退货", "退款", "换货")),
    ({"en": "warranty", "zh": "保修"}, ("warranty", "repair", "broken", "保修", "质保", "维修")),
    (
        {"en": "delivery", "zh": "配送"},
        ("ship", "shipping", "deliver", "delivery", "arrive", "address", "发货", "快递", "物流",
         "配送", "运费", "包邮", "地址", "送到"),
    ),
    ({"en": "payment", "zh": "付款"}, ("pay", "payment", "instalment", "付款", "支付", "分期")),
    (
        {"en": "prices", "zh": "价格"},
        ("price", "cost", "how much", "budget", "discount", "多少钱", "价", "预算", "优惠"),
    ),
    ({"en": "stock", "zh": "库存"}, ("stock", "available", "有货", "库存", "现货")),
    ({"en": "an order", "zh": "订单"}, ("order", "订单", "下单")),
    (
        {"en": "specifications", "zh": "规格"},
        ("spec", "size", "colour", "color", "battery", "material", "参数", "规格", "尺寸", "颜色",
         "续航", "材质"),
    ),
]  # fmt: skip

DELIVERY_STATUS = re.compile(
    r"(?:has ?n[o']t|not)(?: yet)?(?: been)? (?:shipped|dispatched|delivered|arrived)"
    r"|(?:has|have|was|were|already)(?: been)? (?:shipped|dispatched|delivered|delayed)"
    r"|in transit|out for delivery"
    r"|(?:已经?|还没有?|尚未|未|没有?)(?:发货|发出|签收|送达|到货|收到货|揽收)|运输中|派送中|配送中|待发货",
    re.IGNORECASE,
)
TIME = re.compile(
    r"\b(?:within )?\d{1,3}(?: ?(?:-|–|to) ?\d{1,3})? (?:business |working )?"
    r"(?:hour|day|week|month|year)s?\b"
    r"|\b\d{1,2}(?::\d\d)? ?[ap]m\b|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b|\btomorrow\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6} \d{1,2}\b|\d{4}-\d\d-\d\d"
    r"|\d{1,2}月\d{1,2}[日号]|\d{1,3}(?:[-–~到至]\d{1,3})? ?个?(?:工作日|小时|天)内?"
    r"|[明后]天|下?周[一二三四五六日]|[上下]午\d{1,2}点",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True)
class Phrases:
    separator: str
    asked: str
    asked_about_product: str
    looked_at: str
    quoted: str
    times: str
    status: str
    gave: str
    gave_value: str
    topic: str
    moved: str
    small_talk: str


PHRASES: dict[Language, Phrases] = {
    "en": Phrases(
        separator=", ",
        asked="The customer asked about {topics}",
        asked_about_product="The customer asked about {topics} for {product}",
        looked_at="The customer looked at {product}",
        quoted="; the shop quoted {prices}",
        times="; times given: {times}",
        status="Delivery status: {status}.",
        gave="The customer gave their {slot}.",
        gave_value="The customer's {slot}: {value}.",
        topic="Latest topic: {topic}.",
        moved="Latest topic: {topic} (moved on from {before}).",
        small_talk="The customer has raised nothing about the shop so far.",
    ),
    "zh": Phrases(
        separator="、",
        asked="客户咨询了{topics}",
        asked_about_product="客户咨询了{product}的{topics}",
        looked_at="客户了解了{product}",
        quoted="，店方报价{prices}",
        times="，提到的时间：{times}",
        status="物流状态：{status}。",
        gave="客户提供了{slot}。",
        gave_value="客户的{slot}：{value}。",
        topic="最新话题：{topic}。",
        moved="最新话题：{topic}（由{before}转来）。",
        small_talk="客户尚未提出与店铺有关的问题。",
    ),
}
FULL_STOP: dict[Language, str] = {"en": ".", "zh": "。"}
