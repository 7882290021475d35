"""What a conversation has been about, as far as finding products goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from chatbot.knowledge.listings import Budget, Listing
from chatbot.knowledge.search import fresh
from chatbot.knowledge.search.indexes import CatalogueIndex
from chatbot.knowledge.search.matching import Match
from chatbot.knowledge.search.query import Query, Run, parse

# How far back "the earlier one" can reach, besides the very first product.
_REMEMBERED = 10


@dataclass(frozen=True)
class Talk:
    index: CatalogueIndex
    language: str
    discussed_names: Sequence[str] = ()
    shown_ids: Sequence[int] = ()
    budget: Budget | None = None

    @cached_property
    def focus(self) -> Listing | None:
        """None also where the product in focus is one that the shop does not sell."""
        return self._called(self.discussed_names[-1]) if self.discussed_names else None

    @cached_property
    def earlier(self) -> list[Listing]:
        """The other products that were discussed, the latest first."""
        names = list(dict.fromkeys(reversed(self.discussed_names)))[1:_REMEMBERED]
        return [product for product in map(self._called, names) if product]

    @cached_property
    def first(self) -> Listing | None:
        return self._called(self.discussed_names[0]) if self.discussed_names else None

    @cached_property
    def shown(self) -> list[Listing]:
        return self.listings(self.shown_ids)

    @cached_property
    def at_hand(self) -> list[Listing]:
        """What "both" and "the cheaper one" choose from."""
        latest = [*self.earlier[:1], self.focus] if self.focus else []
        return self.shown if len(self.shown) > 1 else latest

    def read(self, text: str) -> Query:
        return parse(text, without=self.index.names.namings(text))

    def listings(self, ids: Sequence[int]) -> list[Listing]:
        return fresh.listings(ids, self.language)

    def search(self, runs: Sequence[Run]) -> list[Match]:
        known = [*self.shown_ids, *([self.focus.id] if self.focus else [])]
        return self.index.products.search(runs, budget=self.budget, including=known)

    def _called(self, name: str) -> Listing | None:
        products = self.listings(self.index.names.called(name))
        # Of several with one name, the one that was on offer is meant.
        products.sort(key=lambda product: (product.name != name, product.id not in self.shown_ids))
        return (
            products[0] if products and (len(products) == 1 or products[0].name == name) else None
        )
