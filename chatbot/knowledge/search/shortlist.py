"""Picks the few products to recommend, from those that fit the customer's words."""

from collections.abc import Sequence
from decimal import Decimal

from chatbot.knowledge.listings import Budget, Knowledge, Listing, Purpose
from chatbot.knowledge.search.query import Query

MAX_PRODUCTS = 4
BY_PRICE = ("cheaper", "cheapest", "dearer", "dearest")


def recommend(tiers: Sequence[Sequence[Listing]], query: Query, budget: Budget | None) -> Knowledge:
    """From the first tier that has something within the budget, else the closest to it."""
    for tier in tiers:
        if fitting := [product for product in tier if not _excess(product, budget)]:
            if query.has(*BY_PRICE):
                fitting = by_price(fitting, dearest_first=query.has("dearer", "dearest"))
            elif budget and budget.high:
                # Who names a budget wants the best that it buys. In a foreign currency, that is
                # unknown, and the cheapest are the safest.
                known = budget.currency in ("", fitting[0].currency)
                fitting = by_price(fitting, dearest_first=known) or fitting
            fitting.sort(key=lambda product: product.in_stock is False)
            return Knowledge(tuple(fitting[:MAX_PRODUCTS]), Purpose.RECOMMENDATION)
    priced = by_price([product for tier in tiers for product in tier])
    priced.sort(key=lambda product: (product.in_stock is False, _excess(product, budget)))
    return Knowledge(tuple(priced[:2]), Purpose.RECOMMENDATION, outside_budget=bool(priced))


def by_price(products: Sequence[Listing], *, dearest_first: bool = False) -> list[Listing]:
    priced = [product for product in products if product.price is not None]
    return sorted(priced, key=lambda product: product.price or 0, reverse=dearest_first)


def _excess(product: Listing, budget: Budget | None) -> Decimal:
    """How far a product is outside the budget. There are no exchange rates to compare by."""
    if budget is None or budget.currency not in ("", product.currency):
        return Decimal(0)
    prices = [offer.price for offer in product.variants if offer.price is not None]
    if product.price is None:
        return Decimal("Infinity")
    return min(
        max(Decimal(0), (budget.low or 0) - price, price - (budget.high or price))
        for price in prices or [product.price]
    )
