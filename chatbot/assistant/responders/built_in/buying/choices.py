"""Reads which of a product's variants a customer's words choose."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from chatbot.knowledge.listings import Listing, VariantListing
from chatbot.languages import lexicon
from contextmode.core.text.words import is_han, is_number, tokenise, words

_SIZES: dict[str, str] = lexicon.table("basket", "sizes")
_COLOURS: dict[str, str] = lexicon.table("basket", "colours")
_YES: dict[str, bool] = lexicon.table("basket", "yes_or_no")
_WITHOUT = lexicon.pattern("basket", "without")
# Colours and sizes, which are options even of a product that lacks them.
_OPTION_WORDS = sorted(
    [*lexicon.groups("shopping", "asks")["colour_name"], *_SIZES], key=len, reverse=True
)


@dataclass(frozen=True)
class Choice:
    # By option, the values that were named.
    values: Mapping[str, Sequence[str]]
    # The colours and sizes that were named, and that the product does not come in.
    lacking: Sequence[str]
    # The text without either.
    rest: str

    def __bool__(self) -> bool:
        return bool(self.values or self.lacking)

    def among(self, variants: Sequence[VariantListing]) -> list[VariantListing]:
        # WooCommerce leaves an option out of a variant that comes in any of its values.
        return [
            variant
            for variant in variants
            if all(variant.options.get(name, each[0]) in each for name, each in self.values.items())
        ]


def read_choice(text: str, product: Listing, *, answering: bool = False) -> Choice:
    """`text` is folded. Only when `answering` "which one?" is a bare "yes" or "8" a value."""
    values: dict[str, list[str]] = {}
    unread, lacking = _Unread(text), []
    spellings = [
        (spelling, name, value)
        for name, each in product.options.items()
        for value in each
        for spelling in _spellings(name, value, text, answering)
    ]
    # Longest first, so that "extra large" does not also match "large".
    for spelling, name, value in sorted(spellings, key=lambda each: -len(each[0])):
        if unread.take(spelling):
            values.setdefault(name, []).append(value)
    described = " ".join([product.title, *product.specifications.values()])
    for word in filter(unread.take, _OPTION_WORDS):
        alike = [(n, v) for n, each in product.options.items() for v in each if _has(v, word)]
        for name, value in alike:
            values.setdefault(name, []).append(value)
        if not (alike or _has(described, word)):
            lacking.append(word)
    for name in product.options:
        unread.take(name)
    return Choice(values, lacking, unread.text)


def without_option_words(text: str) -> str:
    unread = _Unread(text)
    for word in _OPTION_WORDS:
        unread.take(word)
    return unread.text


class _Unread:
    """A text from which phrases are taken out, by whole words."""

    def __init__(self, text: str) -> None:
        self.text, self._tokens = text, tokenise(text)

    def take(self, phrase: str) -> bool:
        parts, tokens = _words_of(phrase), self._tokens
        for at in range(len(tokens) if parts else 0):
            span = tokens[at : at + len(parts)]
            if tokens[at].text == parts[0] and tuple(token.text for token in span) == parts:
                start, end = span[0].start, span[-1].end
                # "2 XL" are two, and not the size 2XL.
                if len(parts[0]) == 1 and is_number(parts[0]) and end - start > len(phrase):
                    continue
                self.text = self.text[:start].ljust(end) + self.text[end:]
                del tokens[at : at + len(parts)]
                return True
        return False


@lru_cache(maxsize=4000)
def _words_of(phrase: str) -> tuple[str, ...]:
    return tuple(words(phrase))


def _spellings(name: str, value: str, text: str, answering: bool) -> Iterator[str]:
    parts, said = _words_of(value), value.lower()
    if said in _YES:
        # "With a logo", "no logo".
        if _YES[said] != bool(_WITHOUT.search(text)):
            yield name.lower()
        if answering:
            yield said
    elif len(parts) == 1 and is_number(said) and len(said) == 1:
        # Alone, it is more likely a count.
        yield said if answering else f"{name.lower()} {said}"
    elif parts:
        yield said
        yield from (word for word, size in _SIZES.items() if size == _SIZES.get(said))
        if len(parts) > 1 and is_number(parts[0]) and len(parts[0]) > 1:
            # "512" is enough for "512 GB", and so is "512g".
            yield from (parts[0], parts[0] + parts[1][0])


def _has(text: str, word: str) -> bool:
    """Whether a value such as "Midnight Blue" is of this colour, in either language."""
    own, (head, *_rest) = set(words(text)), words(word)
    wanted = {head} if is_han(head) else set(words(word))
    return wanted <= own or not own.isdisjoint(_COLOURS.get(word, "").split())
