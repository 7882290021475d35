"""Reads what search found from the database, which alone knows prices, stock and visibility."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from chatbot.knowledge.listings import Listing, VariantListing
from chatbot.knowledge.models import Offer, Product, Variant
from contextmode.models.statements import columns, compiled, instance


def listings(ids: Sequence[int], language: str) -> list[Listing]:
    """Those of the products that are visible, in the order given."""
    now = timezone.now()
    return [
        _listing(instance(Product, row), language, now)
        for pk in dict.fromkeys(ids)
        for row in _product(pk)
    ]


@compiled
def _product(pk: int) -> QuerySet:
    return Product.objects.filter(pk=pk, visible=True).order_by().values_list(*columns(Product))


@compiled
def _variants(product: int) -> QuerySet:
    return Variant.objects.filter(product=product).order_by("id").values_list(*columns(Variant))


def reduced(limit: int) -> list[int]:
    """The ids of some visible products that are on sale now, or have a variant that is."""
    now = timezone.now()
    running = (
        Q(sale_price__lt=F("price"))
        & (Q(sale_starts=None) | Q(sale_starts__lte=now))
        & (Q(sale_ends=None) | Q(sale_ends__gt=now))
    )
    by_variant = Exists(Variant.objects.filter(running, product=OuterRef("pk")))
    products = Product.objects.filter(running | by_variant, visible=True).order_by("id")
    return list(products.values_list("id", flat=True)[:limit])


def _listing(product: Product, language: str, now: datetime) -> Listing:
    rows = [instance(Variant, row) for row in _variants(product.pk)]
    translated = product.translations.get(language, {})
    variants = tuple(
        _variant(variant, product, translated.get("options", {}), now) for variant in rows
    )
    prices = [variant.price for variant in variants if variant.price is not None]
    price = min(prices, default=product.price_at(now))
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
        category=product.category,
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
