"""What the rest of the product asks of search."""

from collections.abc import Sequence

from chatbot.knowledge.listings import Asked, Budget, Knowledge, Listing, Policy, Purpose
from chatbot.knowledge.models import CATALOGUE, FAQ, FaqEntry, Product
from chatbot.knowledge.search import cues, fresh
from chatbot.knowledge.search.faq import CONFIDENT, Entry, FaqIndex
from chatbot.knowledge.search.names import Names
from contextmode.core.extraction.findings import Catalogue
from contextmode.core.language import Language, detect_language
from contextmode.services import revisions


@revisions.until_edited(CATALOGUE)
def _names() -> Names:
    names = Names()
    for product in Product.objects.filter(visible=True):
        translated = [text["name"] for text in product.translations.values() if "name" in text]
        names.add(
            product.pk, [product.name, *translated, *product.aliases.splitlines()], [product.sku]
        )
    return names


@revisions.until_edited(FAQ)
def _faq() -> FaqIndex:
    entries = FaqEntry.objects.filter(visible=True)
    return FaqIndex([Entry(entry.pk, entry.phrasings, entry.answer) for entry in entries])


def warm_up() -> None:
    _names()
    _faq()


def current_catalogue() -> Catalogue:
    return _names()


def search_products(query: str, limit: int = 5) -> list[Listing]:
    ids = [id_ for naming in _names().namings(query) for id_ in naming.ids]
    return fresh.listings(ids[:limit], detect_language(query))


def search_faq(query: str, limit: int = 5) -> list[Policy]:
    ranked = _faq().rank(query)[:limit]
    entries = FaqEntry.objects.in_bulk([id_ for id_, _ in ranked])
    return [
        Policy(id_, str(entries[id_]), entries[id_].answer, not place and score >= CONFIDENT)
        for place, (id_, score) in enumerate(ranked)
    ]


def look_up(
    text: str,
    *,
    language: Language,
    discussed: Sequence[str] = (),
    shown: Sequence[int] = (),
    pending_question: str = "",
    budget: Budget | None = None,
) -> Knowledge:
    roles = {role for phrase in cues.read(text) for role in phrase.roles}
    asked = Asked(price="price" in roles, stock="stock" in roles)
    named = [id_ for naming in _names().namings(text) for id_ in naming.ids]
    ids = named or (_names().called(discussed[-1]) if discussed else ())
    products = tuple(fresh.listings(ids[:4], language))
    purpose = Purpose.DETAIL if named or asked != Asked() else Purpose.BACKGROUND
    return Knowledge(
        products,
        Purpose.COMPARISON if len(products) > 1 else purpose,
        products[0].name if len(products) == 1 else None,
        tuple(policy for policy in search_faq(text, 1) if policy.confident),
        asked,
    )
