"""The shop's real data, which the guard checks a reply against."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from chatbot.assistant.briefing import Briefing
from chatbot.assistant.tools import Effects
from chatbot.knowledge import queries, retrieval
from chatbot.knowledge.listings import Listing, Policy
from chatbot.knowledge.search.names import Names
from chatbot.store.basket import Basket
from chatbot.store.orders import Order
from contextmode.core.languages import Language
from contextmode.core.messages import Source

# How far back the customer's figures, and the counts of what they want, are looked for.
RECENT_MESSAGES = 12
POLICIES_SEARCHED = 4


@dataclass(frozen=True)
class GroundTruth:
    """Products, policies, orders and the basket. Its callables may query the database."""

    currency: str
    language: Language
    names: Callable[[], Names]
    listings: Callable[[Iterable[int]], Sequence[Listing]]
    # The entries that may bear on a sentence.
    policies: Callable[[str], Sequence[Policy]]
    # What "it" means before the reply has named anything, and all that has been discussed.
    in_hand: Sequence[Listing] = ()
    discussed: Sequence[Listing] = ()
    # Further products that the model had in view.
    offered: Sequence[Listing] = ()
    # Those that this turn's tools have looked up.
    orders: Sequence[Order] = ()
    # The latest last.
    customer_texts: Sequence[str] = ()
    staff_texts: Sequence[str] = ()
    # The latest replies, each with the message that it answered. A total may build on them.
    exchanges: Sequence[tuple[str, str]] = ()
    # As this turn has left it so far, and the ids of the products whose lines it has changed.
    basket: Basket = Basket()  # noqa: RUF009
    basket_changed: Collection[int] = ()

    @property
    def has_basket(self) -> bool:
        return bool(self.basket.lines or self.basket_changed)


def ground_truth(briefing: Briefing, effects: Effects) -> GroundTruth:
    context, knowledge = briefing.context, briefing.knowledge
    language, recent = context.language, context.history[-RECENT_MESSAGES:]

    def policies(sentence: str) -> list[Policy]:
        found = [*knowledge.policies, *effects.policies]
        if len(found) < len(queries.policies()):
            ranked = retrieval.search_faq(sentence, language)[:POLICIES_SEARCHED]
            found += [each.policy for each in ranked]
        return list(dict.fromkeys(found))

    facts = [fact.evidence.text or fact.value for fact in context.facts if not fact.slot.always]
    earlier = dict.fromkeys([*briefing.prompt.earlier, *recent])
    basket = effects.basket_in(briefing)
    return GroundTruth(
        briefing.shop.currency,
        language,
        names=retrieval.product_names,
        listings=lambda ids: queries.listings(ids, language),
        policies=policies,
        in_hand=knowledge.in_hand,
        discussed=list(dict.fromkeys([*knowledge.discussed, *basket.products])),
        offered=[*effects.products, *knowledge.candidates],
        orders=effects.orders,
        customer_texts=[
            *facts,
            *(each.text for each in earlier if each.source == Source.CUSTOMER),
            context.question,
        ],
        staff_texts=[each.text for each in context.history if each.source == Source.STAFF],
        exchanges=[
            (asked.text, reply.text)
            for asked, reply in pairwise(recent)
            if reply.source == Source.BOT
        ],
        basket=basket,
        basket_changed=effects.basket_changed,
    )
