"""The catalogue's categories, with how many products each has and what they cost."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.db.models import Case, F, Min, OuterRef, Subquery, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from chatbot.knowledge.gil import yield_gil
from chatbot.knowledge.models import CATALOGUE, Product, Variant
from chatbot.knowledge.queries import sale_is_on
from chatbot.knowledge.search.indexes import is_small_catalogue
from contextmode.core.languages import LANGUAGES, Language
from contextmode.services.revisions import RevisionCache

_LEVELS = re.compile(r"\s*[>/]\s*")
_SEVERAL = re.compile(r"\s*[,;|\n]\s*")
_PAGE = 2000


@dataclass(frozen=True)
class PricedProduct:
    """A visible product's id, with its price as of the last edit of the catalogue."""

    id: int
    price: Decimal | None
    currency: str


@dataclass(frozen=True)
class Category:
    # Such as "Men > Jackets". Empty for the products that have none.
    name: str
    # The cheapest first, and those without a price last.
    products: tuple[PricedProduct, ...]

    @cached_property
    def price_range(self) -> list[tuple[Decimal, str]]:
        """The lowest and the highest price, with their currencies."""
        priced = [(each.price, each.currency) for each in self.products if each.price is not None]
        return priced[:1] + priced[-1:]


def categories(language: Language) -> list[Category]:
    """The largest first."""
    return _categories.get()[language]


def main_category(written: str) -> str:
    """The first of the categories in a product's field, by its last three levels."""
    return " > ".join(_LEVELS.split(_SEVERAL.split(written.strip())[0])[-3:])


def _build() -> dict[Language, list[Category]]:
    by_language: dict[Language, dict[str, list[PricedProduct]]] = {
        language: defaultdict(list) for language in LANGUAGES
    }
    for pk, category, translations, price, currency in yield_gil(_rows(timezone.now())):
        product = PricedProduct(pk, price, currency)
        for language, by_category in by_language.items():
            written = translations.get(language, {}).get("category") or category
            by_category[main_category(written)].append(product)
    return {
        language: [
            Category(name, tuple(sorted(products, key=lambda p: (p.price is None, p.price))))
            for name, products in sorted(
                by_category.items(), key=lambda each: (-len(each[1]), each[0])
            )
        ]
        for language, by_category in by_language.items()
    }


def _rows(now: datetime) -> Iterator[tuple[Any, ...]]:
    price = Case(When(sale_is_on(now), then=F("sale_price")), default=F("price"))
    variants = Variant.objects.filter(product=OuterRef("pk")).order_by().values("product")
    lowest = Coalesce(Subquery(variants.annotate(lowest=Min(price)).values("lowest")), price)
    rows = Product.objects.filter(visible=True).order_by("pk").annotate(lowest=lowest)
    columns, last = ("pk", "category", "translations", "lowest", "currency"), 0
    while page := list(rows.filter(pk__gt=last).values_list(*columns)[:_PAGE]):
        last = page[-1][0]
        yield from page


_categories = RevisionCache(CATALOGUE, _build, is_small_catalogue)
