"""What a conversation has been about, as far as finding products goes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from chatbot.knowledge.listings import Budget, Listing
from chatbot.knowledge.search import fresh
from chatbot.knowledge.search.indexes import CatalogueIndex
from chatbot.knowledge.search.matching import Match
from chatbot.knowledge.search.query import Query, Run, parse
from chatbot.knowledge.search.tokens import words
from contextmode.core.language import detect_language

# How far back "the earlier one" can reach, besides the very first product.
_REMEMBERED = 10


@dataclass(frozen=True)
class Talk:
    index: CatalogueIndex
    language: str
    discussed_names: Sequence[str] = ()
    shown_ids: Sequence[int] = ()
    budget: Budget | None = None
    # Whether the previous message brought the offer, or brought the focus, where that is known.
    offered_last: bool | None = None
    _read: dict[int, Listing | None] = field(default_factory=dict)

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
    def just_offered(self) -> list[Listing]:
        """What was shown, unless the talk has since settled on one product."""
        return self.shown if self.offered_last or not self.focus else []

    @cached_property
    def at_hand(self) -> list[Listing]:
        """What "both" and "the cheaper one" choose from."""
        latest = [*self.earlier[:1], self.focus] if self.focus else []
        return self.shown if len(self.shown_ids) > 1 and self.offered_last is not False else latest

    def sibling(self, product: Listing, suffixes: Sequence[str]) -> Listing | None:
        """The X200 Pro, for the X200 or the X200 Lite and "Pro"."""
        for name in (product.name, *product.aliases):
            stem = words(name)
            for length in range(len(stem), 0, -1):
                if ids := self.index.names.called(" ".join([*stem[:length], *suffixes])):
                    return next(iter(self.listings(ids)), None)
        return None

    def could_name(self, noun: str) -> bool:
        """That an English catalogue lacks the word 卫衣 does not show that it has no hoodies."""
        language = detect_language(noun)
        return language != self.language or language in self.index.names.languages

    def read(self, text: str) -> Query:
        return parse(text, without=self.index.names.namings(text))

    def listings(self, ids: Sequence[int]) -> list[Listing]:
        if unread := [id_ for id_ in ids if id_ not in self._read]:
            self._read.update(dict.fromkeys(unread))
            self._read.update({each.id: each for each in fresh.listings(unread, self.language)})
        return [product for id_ in dict.fromkeys(ids) if (product := self._read[id_])]

    def search(self, runs: Sequence[Run]) -> list[Match]:
        names = self.discussed_names[-_REMEMBERED:]
        known = [*self.shown_ids, *(id_ for name in names for id_ in self.index.names.called(name))]
        return self.index.products.search(runs, budget=self.budget, including=known)

    def _called(self, name: str) -> Listing | None:
        products = self.listings(self.index.names.called(name))
        # Of several with one name, the one that was on offer is meant.
        products.sort(key=lambda product: (product.name != name, product.id not in self.shown_ids))
        return (
            products[0] if products and (len(products) == 1 or products[0].name == name) else None
        )
