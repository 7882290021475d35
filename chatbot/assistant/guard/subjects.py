"""Finds the products that a sentence of a reply speaks of."""

from dataclasses import dataclass
from itertools import chain

from chatbot.assistant.guard.buffer import folded
from chatbot.assistant.guard.ground_truth import GroundTruth
from chatbot.assistant.guard.patterns import ends
from chatbot.knowledge.listings import Listing
from chatbot.knowledge.search.names import MAX_MEANT, NameMatch
from contextmode.core.extraction.recognisers.money import find_amounts

# Of the less likely products that a shortened name fits.
MAX_OTHERS = 12


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    # Several where the words fit several; none for a model that the shop lacks.
    products: tuple[Listing, ...]
    # Words of a name that are ordinary words too: "wireless", 耳机.
    weak: bool = False
    # Brought in beside the product spoken of: "cheaper than the X200".
    aside: bool = False


class Subjects:
    """For one reply. Texts are plain, with their capitals."""

    def __init__(self, truth: GroundTruth) -> None:
        self._truth = truth
        self._near = {product.id for product in truth.discussed}
        self._offered = {product.id for product in truth.offered}
        self._found: dict[str, list[Mention]] = {}

    def mentions(self, text: str) -> list[Mention]:
        if text not in self._found:
            self._found[text] = self._find(text)
        return self._found[text]

    def products(self, text: str) -> list[Listing]:
        return [product for mention in self.mentions(text) for product in mention.products]

    def _find(self, text: str) -> list[Mention]:
        found, lower = [], folded(text)
        for match in self._truth.names().find(text, [self._near, self._offered]):
            in_view = not (self._near.isdisjoint(match.ids) and self._offered.isdisjoint(match.ids))
            if match.weak and not in_view and len(match.ids) > MAX_MEANT:
                continue
            products = tuple(self._truth.listings(match.ids + match.others[:MAX_OTHERS]))
            words = lower[match.start : match.end]
            if self._is_no_name(match, words):
                continue
            products += self._with_option(words)
            aside = ends("aside", lower[: match.start])
            found.append(Mention(match.start, match.end, products, match.weak, aside))
            self._near.update(() if match.weak else match.ids)
        return found

    def _is_no_name(self, match: NameMatch, words: str) -> bool:
        if not match.ids:
            # A coupon's code looks like a model too.
            stated = (policy.answer.lower() for policy in self._truth.policies(words))
            return self._is_described(words) or any(words in answer for answer in stated)
        strange = self._near.isdisjoint(match.ids) and not match.weak
        is_a_part = self._is_an_amount(words) or (strange and self._is_described(words))
        return is_a_part and not self._truth.names().called(words)

    def _with_option(self, words: str) -> tuple[Listing, ...]:
        """The discussed products with these words in an option, such as a mat's size "Single"."""
        if self._truth.names().called(words):
            return ()
        return tuple(
            product
            for product in self._truth.listings(sorted(self._near))
            if any(words in value.lower() for value in chain(*product.options.values()))
        )

    def _is_an_amount(self, words: str) -> bool:
        """Whether the words are just an amount, such as the 100元 of the name 100元礼品卡."""
        amounts = find_amounts(words) if words[0].isdigit() else []
        return any(each.end - each.start == len(words) for each in amounts)

    def _is_described(self, code: str) -> bool:
        """Whether a discussed product's text holds the code, such as IP68 or USB."""
        named = self._truth.listings(self._near)
        texts = (f"{p.title} {p.description} {p.specifications} {p.options}" for p in named)
        return any(code in text.lower() for text in texts)
