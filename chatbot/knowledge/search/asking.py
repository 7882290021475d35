"""Works out what a message asks of some products: price, stock, specifications, options."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice, pairwise

from django.utils import timezone

from chatbot.knowledge.listings import Asked, Listing
from chatbot.knowledge.search import cues
from chatbot.knowledge.search.query import Query, blank_out
from chatbot.knowledge.search.tokens import is_han, is_number, singular, words
from contextmode.core.extraction.findings import Situation
from contextmode.core.extraction.message import Message
from contextmode.core.extraction.recognisers import quantity

_SENTENCE_END = re.compile(r"(?<=[。！？\n])|(?<=[.!?] )")
_MAX_DESCRIPTION = 3000


def asked_of(query: Query, products: Sequence[Listing]) -> Asked:
    # The "power" of "power bank" asks nothing.
    names = {singular(w) for product in products for w in words(f"{product.name} {product.title}")}
    terms = _terms([word.term for word in query.subject if word.term not in names])
    features = {
        feature
        for phrase in query.phrases
        for feature in phrase.under("feature")
        if query.has("this") or not names.issuperset(token.text for token in phrase.tokens)
    }
    offered: dict[str, dict[str, None]] = {}
    for variant in (variant for product in products for variant in product.variants):
        for name, value in variant.options.items():
            offered.setdefault(name, {})[value] = None
    chosen = {
        name: named
        for name, values in offered.items()
        if (named := tuple(value for value in values if _names_value(query, value)))
    }
    found = {role for values in chosen.values() for value in values for role in _choices(value)}
    choices = [phrase for phrase in query.phrases if _is_choice(query, phrase)]
    missing = [phrase for phrase in choices if found.isdisjoint(phrase.roles)]
    features |= {"colour" if phrase.under("colour") else "size" for phrase in choices}
    option_names = tuple(
        name for name in offered if name in chosen or _is_about(name, features, terms)
    )
    specifications = _specifications(products, features, terms)
    listed = bool(specifications or option_names)
    passages = () if listed or len(products) != 1 else _passages(products[0], features, terms)
    price = _asks_price(query) or (query.has("total") and query.is_question)
    return Asked(
        price=price,
        quantity=_quantity(query) if price else 1,
        stock=query.has("stock") or (bool(choices or chosen) and query.has("seek")),
        specifications=specifications,
        option_names=option_names,
        options=chosen,
        missing_options=tuple(query.as_typed(phrase.tokens) for phrase in missing if option_names),
        passages=passages,
        unlisted=bool(features) and not listed and not passages,
    )


def _quantity(query: Query) -> int:
    message = Message(blank_out(query.text, query.namings))
    counts = quantity.recognise(message, Situation(timezone.now()))
    wanted = {int(count.value) for count in counts if not count.bare or query.has("total")}
    return wanted.pop() if len(wanted) == 1 else 1


def _passages(product: Listing, features: set[str], terms: set[str]) -> tuple[str, ...]:
    sentences = map(str.strip, _SENTENCE_END.split(product.description[:_MAX_DESCRIPTION]))
    return tuple(islice((each for each in sentences if _is_about(each, features, terms)), 2))


def _specifications(
    products: Sequence[Listing], features: set[str], terms: set[str]
) -> tuple[str, ...]:
    """Those whose name is asked for or, failing that, whose value is: "Features: Waterproof"."""
    rows = [row for product in products for row in product.specifications.items()]
    names = [name for name, _ in rows if _is_about(name, features, terms)]
    by_value = (name for name, value in rows if _is_about(value[:300], features, terms))
    return tuple(dict.fromkeys(names or by_value))


def _is_about(label: str, features: set[str], terms: set[str]) -> bool:
    if not features and not terms:
        return False
    roles, own_terms = _read(label)
    return any(f"feature.{name}" in roles for name in features) or bool(terms & own_terms)


@lru_cache(maxsize=2000)
def _read(label: str) -> tuple[frozenset[str], frozenset[str]]:
    """The roles and terms in a piece of the catalogue."""
    roles = frozenset(role for phrase in cues.read(label) for role in phrase.roles)
    return roles, frozenset(_terms([singular(word) for word in words(label)]))


def _terms(said: list[str]) -> set[str]:
    """Whole words: English ones, and pairs of Chinese characters."""
    return {word for word in said if len(word) > 2} | {
        a + b for a, b in pairwise(said) if is_han(a)
    }


def _names_value(query: Query, value: str) -> bool:
    wanted = {
        role for phrase in query.phrases if _is_choice(query, phrase) for role in phrase.roles
    }
    if wanted & _choices(value):
        return True
    parts = words(value)
    # A case may come in a variant for each phone.
    if any(words(query.text[name.start : name.end]) == parts for name in query.namings):
        return True
    said = [token.text for phrase in query.phrases for token in phrase.tokens]
    if not parts or (len(parts) == 1 and "filler" in cues.roles_of(parts[0])):
        return False
    # "512" is enough for "512 GB".
    if is_number(parts[0]) and len(parts[0]) > 1 and len(parts) <= 2:
        return parts[0] in said
    return any(said[start : start + len(parts)] == parts for start in range(len(said)))


def _choices(value: str) -> set[str]:
    return {role for role in _read(value)[0] if role.startswith(("colour.", "size."))}


def _is_choice(query: Query, phrase: cues.Phrase) -> bool:
    """A colour or size, but not the 白 of 白天 nor the S of S24."""
    if not phrase.under("colour") and not phrase.under("size"):
        return False
    if phrase.end - phrase.start > 1:
        return True
    return not any(
        word.token.start == phrase.end or phrase.start in (word.token.start, word.token.end)
        for word in query.subject
    )


def _asks_price(query: Query) -> bool:
    """Not so in "how much storage" or "how much does the case weigh"."""
    for position, phrase in enumerate(query.phrases):
        if "price" in phrase.roles:
            later = query.phrases[position + 1 :]
            measure = "measure" in phrase.roles and any(
                each.under("feature") and (each is later[0] or "feature.weight" in each.roles)
                for each in later
            )
            if not measure:
                return True
    return False
