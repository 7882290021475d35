"""Reads what search found from the database, which alone knows prices, stock and visibility."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal

from django.utils import timezone

from chatbot.knowledge.listings import Listing, VariantListing
from chatbot.knowledge.models import Offer, Product, Variant


def listings(ids: Sequence[int], language: str) -> list[Listing]:
    """Those of the products that are visible, in the order given."""
    products = Product.objects.filter(visible=True).prefetch_related("variants").in_bulk(ids)
    now = timezone.now()
    return [_listing(products[id_], language, now) for id_ in dict.fromkeys(ids) if id_ in products]


def _listing(product: Product, language: str, now: datetime) -> Listing:
    translated = product.translations.get(language, {})
    variants = tuple(
        _variant(variant, product, translated.get("options", {}), now)
        for variant in product.variants.all()
    )
    price = product.lowest_price_at(now)
    cheapest = next((variant for variant in variants if variant.price == price), None)
    counts = [variant.stock for variant in variants if variant.stock is not None]
    specifications = translated.get("specifications") or product.specifications
    return Listing(
        id=product.pk,
        name=product.name,
        title=translated.get("name") or product.name,
        sku=product.sku,
        currency=product.currency,
        price=price,
        regular_price=cheapest.regular_price if cheapest else _regular_price(product, now),
        in_stock=_any_in_stock(variants) if variants else product.in_stock,
        stock=sum(counts) if counts and len(counts) == len(variants) else product.stock,
        aliases=tuple(alias.strip() for alias in product.aliases.splitlines() if alias.strip()),
        description=translated.get("description") or product.description,
        specifications={name: str(value) for name, value in specifications.items()},
        variants=variants,
        url=product.url,
        image_url=product.image_url,
    )


def _variant(
    variant: Variant, product: Product, translated: Mapping[str, str], now: datetime
) -> VariantListing:
    priced: Offer = product if variant.price_at(now) is None else variant
    return VariantListing(
        sku=variant.sku,
        options={
            translated.get(name, name): translated.get(str(value), str(value))
            for name, value in variant.options.items()
        },
        price=priced.price_at(now),
        regular_price=_regular_price(priced, now),
        in_stock=product.in_stock if variant.in_stock is None else variant.in_stock,
        stock=variant.stock,
    )


def _regular_price(offer: Offer, now: datetime) -> Decimal | None:
    price = offer.price_at(now)
    on_sale = price is not None and offer.price is not None and price < offer.price
    return offer.price if on_sale else None


def _any_in_stock(variants: Sequence[VariantListing]) -> bool | None:
    states = {variant.in_stock for variant in variants}
    return True if True in states else None if None in states else False


def categories(product_id: int) -> list[str]:
    """The narrowest part of a product's category: "Hoodies", of "Clothing > Hoodies"."""
    paths = Product.objects.filter(pk=product_id).values_list("category", flat=True)
    return [re.split(r"[>/]", path)[-1] for path in paths if path]
