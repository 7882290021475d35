"""Looks up what the shop knows that may bear on a message: a generous guess, with no cue words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation

from chatbot.assistant.discussion import Discussion, products_named
from chatbot.knowledge import queries, retrieval
from chatbot.knowledge.categories import categories
from chatbot.knowledge.listings import Listing, Policy, PriceRange
from chatbot.knowledge.models import FAQ
from chatbot.knowledge.search.products import Query
from chatbot.knowledge.search.semantic import Vector
from chatbot.store.basket import Basket
from contextmode.core.context import Context
from contextmode.core.language import detect_language
from contextmode.core.languages import Language
from contextmode.core.messages import Source
from contextmode.core.modes import Mode
from contextmode.core.tokens import estimate_tokens
from contextmode.services.revisions import until_edited

AMOUNT_SLOT = "amount"

CANDIDATES = 20
MAX_DISCUSSED = 12
# Candidates like the product in hand, that cost less: what "anything cheaper?" needs.
CHEAPER = 3
# What the turn before counts for, where the message itself counts 1.
PREVIOUS_MESSAGE, PREVIOUS_PRODUCTS = 0.35, 0.25
# What a product within a budget gains, while the budget is this many turns old at most.
WITHIN_BUDGET, BUDGET_TURNS = 1.4, 1
# The share of a profile's budget that the FAQ may take and still be sent whole.
FAQ_SHARE = 0.35
POLICIES_FOUND = 8


@dataclass(frozen=True)
class Knowledge:
    discussion: Discussion = Discussion()  # noqa: RUF009
    # The products that the current message names, and the one whose page the customer has open.
    named: Sequence[Listing] = ()
    page: Listing | None = None
    # Those, then the products that earlier messages named, the latest first.
    discussed: Sequence[Listing] = ()
    candidates: Sequence[Listing] = ()
    query: Query = field(default_factory=dict)
    # The entries that every chat in this language gets, and those found for this message.
    standing_policies: Sequence[Policy] = ()
    found_policies: Sequence[Policy] = ()
    vector: Vector | None = None
    # As it was when the turn began.
    basket: Basket = Basket()  # noqa: RUF009

    @property
    def in_hand(self) -> list[Listing]:
        """What the message is most likely about."""
        latest = [each for each in self.discussed if each.id in self.discussion.latest]
        return list(dict.fromkeys([*self.named, *filter(None, [self.page]), *latest]))

    @property
    def policies(self) -> list[Policy]:
        return [*self.standing_policies, *self.found_policies]


def look_up(
    context: Context,
    discussion: Discussion,
    *,
    page: str = "",
    policies_used: Sequence[int] = (),
    vector: Vector | None = None,
) -> Knowledge:
    """`page` is the SKU, handle or name of the product whose page the customer has open."""
    language, profile, first = context.language, context.profile, context.current[0]
    # A profile that promises a window only does not remember products beyond it either.
    since = first.turn - profile.window_turns if profile.mode is Mode.WINDOW else 0
    discussion = discussion.between(since, first.seq)
    named = products_named(context.question, discussion, language)
    on_page = retrieval.product_on_page(page, language)
    earlier = queries.listings(discussion.ids[:MAX_DISCUSSED], language)
    discussed = list(dict.fromkeys([*named, *filter(None, [on_page]), *earlier]))

    said = (m.text for m in reversed(context.history) if m.source == Source.CUSTOMER)
    previous, latest = next(said, ""), queries.listings(discussion.latest[:4], language)
    query = retrieval.query_of(
        (context.question, 1),
        (previous, PREVIOUS_MESSAGE),
        (" ".join(f"{each.title} {each.category}" for each in latest), PREVIOUS_PRODUCTS),
    )
    candidates = _candidates(context, query, vector, discussed)

    standing, found = _standing_policies(language, round(FAQ_SHARE * profile.budget)), []
    if len(standing) < len(queries.policies()):
        found = _found_policies(context, previous, policies_used, vector)
    found = [policy for policy in found if policy not in standing]
    return Knowledge(
        discussion, named, on_page, discussed, candidates, query, standing, found, vector
    )


def budget_of(context: Context) -> tuple[PriceRange, int] | None:
    """The customer's budget, with the turn at which they gave it."""
    fact = context.fact(AMOUNT_SLOT)
    if fact is None:
        return None
    fields = fact.evidence.fields
    try:
        figures = [Decimal(figure) for figure in fact.value.split("-")]
    except InvalidOperation:
        # Operators' own rules can put any words into a slot.
        return None
    if not all(figure.is_finite() for figure in figures):
        return None
    low = figures[0] if len(figures) > 1 or fields.get("bound") == "min" else None
    high = figures[-1] if len(figures) > 1 or low is None else None
    return PriceRange(low, high, fields.get("currency", "")), fact.evidence.turn


def _candidates(
    context: Context, query: Query, vector: Vector | None, discussed: Sequence[Listing]
) -> list[Listing]:
    language = context.language
    scores = retrieval.rank_products(query, 2 * CANDIDATES, vector)
    if (budget := budget_of(context)) and context.current[0].turn - budget[1] <= BUDGET_TURNS:
        products = queries.listings(scores, language)
        products.sort(key=lambda p: -scores[p.id] * (WITHIN_BUDGET if budget[0].admits(p) else 1))
    else:
        products = queries.listings(list(scores)[: CANDIDATES + len(discussed)], language)
    cheaper = retrieval.alternatives(discussed[0], language, cheaper=True) if discussed else []
    chosen = [*products[: CANDIDATES - CHEAPER], *cheaper[:CHEAPER], *products]
    if sum(len(each.products) for each in categories(language)) <= CANDIDATES:
        chosen += retrieval.search_products("", language, limit=CANDIDATES)
    return [each for each in dict.fromkeys(chosen) if each not in discussed][:CANDIDATES]


def _standing_policies(language: Language, room: int) -> list[Policy]:
    """The whole FAQ if it fits, else all of it that is in this language, else nothing."""
    entries = _measured_policies()
    for chosen in (entries, [entry for entry in entries if entry[1] == language]):
        if sum(tokens for _policy, _language, tokens in chosen) <= room:
            return [policy for policy, _language, _tokens in chosen]
    return []


@until_edited(FAQ)
def _measured_policies() -> list[tuple[Policy, Language, int]]:
    return [
        (each, detect_language(each.answer), estimate_tokens(f"{each.title}{each.answer}") + 5)
        for each in queries.policies().values()
    ]


def _found_policies(
    context: Context, previous: str, used: Sequence[int], vector: Vector | None
) -> list[Policy]:
    now = retrieval.search_faq(context.question, context.language, vector)[:POLICIES_FOUND]
    before = retrieval.search_faq(previous, context.language)[:2] if previous else []
    visible, found = queries.policies(), [each.policy for each in (*now, *before)]
    kept = [visible[pk] for pk in reversed(used) if pk in visible]
    return list(dict.fromkeys([*found[:2], *kept, *found]))
