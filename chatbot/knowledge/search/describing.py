"""Finds the products that a customer describes: by part of a name, by kind or by need."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import groupby

from chatbot.knowledge.listings import Asked, Budget, Knowledge, Listing, Purpose
from chatbot.knowledge.search import cues, fresh, meaning
from chatbot.knowledge.search.asking import asked_of
from chatbot.knowledge.search.matching import Fit, Match
from chatbot.knowledge.search.names import model_numbers
from chatbot.knowledge.search.query import Query, parse
from chatbot.knowledge.search.shortlist import BY_PRICE, MAX_PRODUCTS, recommend
from chatbot.knowledge.search.talk import Talk
from chatbot.knowledge.search.tokens import glued, is_han, joined, words

BROWSING = ("seek", "sell", "recommend", "alternative", "budget", *BY_PRICE)
SHOPPING = (*BROWSING, "want", "price", "stock")

# How many candidates are read from the database for one recommendation.
_CANDIDATES = 30
# More words than this are a sentence, and no name for a product.
_MAX_NOUN = 8


def offer(products: Sequence[Listing], if_several: Purpose = Purpose.CHOICE) -> Knowledge:
    distinct = list({product.id: product for product in products}.values())
    if len(distinct) == 1:
        return Knowledge((distinct[0],), Purpose.DETAIL, distinct[0].name)
    return Knowledge(tuple(distinct[:MAX_PRODUCTS]), if_several)


def find(query: Query, talk: Talk, *, has_answer: bool) -> Knowledge | None:
    """None where the message describes no product but the one in focus."""
    if not _may_describe(query, talk):
        return None
    matches = [match for match in talk.search(query.runs) if match.fit]
    elsewhere = has_answer or query.has("service")
    if not query.has("service") and (model := _unknown_model(query, talk)):
        return replace(_recommend(matches, query, talk, Fit.ALIKE), not_sold=model)
    if query.has("compare") and len(compared := _compared(query, talk)) > 1:
        return offer(compared, Purpose.COMPARISON)
    shopping = query.has(*SHOPPING)
    best = _best(matches, Fit.WHOLE if shopping else Fit.LEADING)
    if best and _is_meant(best, query, talk, elsewhere=elsewhere):
        return _choose(best, matches, query, talk)
    if elsewhere or not shopping or _asks_about_the_focus(query, talk, matches):
        return None
    matches = [match for match in matches if _accounts_for_enough(match, query)]
    if alike := _best(matches, Fit.ALIKE):
        return replace(
            _recommend(matches, query, talk, Fit.ALIKE), not_sold=_brand(query, alike[0])
        )
    if matches and not query.has("price", "stock", "sell"):
        return _recommend(matches, query, talk, Fit.DESCRIBED)
    if related := talk.listings(meaning.products_like(query.text)):
        return recommend([related], query, talk.budget)
    wanted = _thing_asked_for(query)
    return Knowledge(not_sold=wanted) if wanted and talk.could_name(wanted) else None


def narrow(products: Sequence[Listing], query: Query, talk: Talk) -> Knowledge:
    """Of several that fit, the one in focus or on offer is meant; otherwise the bot asks."""
    if query.has("compare", "several"):
        return offer(products, Purpose.COMPARISON)
    shown = [product for product in products if product.id in talk.shown_ids]
    if talk.focus and talk.focus in products:
        return offer([talk.focus])
    earlier = [] if shown else [product for product in talk.earlier if product in products]
    return offer(shown or earlier[:1] or products)


def returned_to(query: Query, talk: Talk) -> Listing | None:
    """The product of "back to the phone" and 刚才那个手机."""
    fitting = {match.id for match in talk.search(query.runs) if match.fit >= Fit.LEADING}
    return next((each for each in [*talk.earlier, talk.focus] if each and each.id in fitting), None)


def with_feature(query: Query, talk: Talk) -> list[Listing]:
    """Those on offer that are named for a feature: the 降噪耳机, for 降噪的."""
    named = {match.id for match in talk.search(query.runs) if match.fit is Fit.WHOLE}
    return [product for product in talk.shown if product.id in named]


def each_described(query: Query, talk: Talk, beside: Listing | None = None) -> list[Listing]:
    """One product for each noun phrase. Beside the X200, "the Pro" is the X200 Pro."""
    found: list[Listing] = []
    for run in query.runs[:MAX_PRODUCTS]:
        if all(word.optional for word in run):
            continue
        best = talk.listings([match.id for match in _best(talk.search([run]), Fit.WHOLE)])
        best = [product for product in best if product != beside and product not in found]
        if beside and best:
            kin = set(words(beside.name))
            best = [min(best, key=lambda product: len(kin ^ set(words(product.name))))]
        found += best if len(best) == 1 else []
    return found


def names_something_else(query: Query, talk: Talk) -> bool:
    """Whether the words fit products besides those at hand, as in "the cheapest laptop"."""
    if not query.subject:
        return False
    best = {match.id for match in _best(talk.search(query.runs), Fit.WHOLE)}
    if query.has("cheapest", "dearest") and not query.has("several"):
        return bool(best)
    return bool(best) and not {product.id for product in talk.at_hand} <= best


def alternatives(model: Listing, query: Query, talk: Talk) -> Knowledge:
    """Products of the same kind: cheaper, dearer or just others."""
    kind = parse(re.split(r"[>/]", model.category)[-1] or model.name)
    budget = talk.budget
    if model.price is not None and query.has("cheaper", "dearer"):
        step = Decimal("0.001")
        budget = (
            Budget(low=model.price + step)
            if query.has("dearer")
            else Budget(high=model.price - step)
        )
    matches = replace(talk, budget=budget).search(kind.runs)
    seen = {model.id} if query.has("cheaper", "dearer", "alternative") else set()
    if query.has("alternative") and not query.has("cheaper", "dearer"):
        seen.update(talk.shown_ids)
    kin = _best(matches, Fit.WHOLE) if model.category else matches
    others = talk.listings([match.id for match in kin if match.id not in seen][:_CANDIDATES])
    found = recommend([others], query, budget)
    if found.outside_budget and query.has("cheaper", "dearer"):
        # The closest to "cheaper than the cheapest" is that product itself.
        return replace(found, products=(model,))
    return found if found.products else offer([model])


def anything(query: Query, talk: Talk) -> Knowledge:
    products = talk.listings(talk.index.products.browse(talk.budget, _CANDIDATES))
    return recommend([products], query, talk.budget)


def on_sale(query: Query, talk: Talk) -> Knowledge | None:
    """The reduced products, of the kind that the message names if it names one."""
    if query.subject:
        ids = [match.id for match in _best(talk.search(query.runs), Fit.WHOLE)]
    else:
        ids = fresh.reduced(_CANDIDATES)
    products = [product for product in talk.listings(ids) if product.regular_price]
    return recommend([products], query, talk.budget) if products else None


def _compared(query: Query, talk: Talk) -> list[Listing]:
    """Where the message describes only one product, the other is the one in focus."""
    each = each_described(query, talk)
    return [talk.focus, *each] if len(each) == 1 and talk.focus and talk.focus not in each else each


def _may_describe(query: Query, talk: Talk) -> bool:
    """A feature alone ("waterproof?") is asked of what is at hand, unless the customer browses."""
    if query.subject:
        return True
    at_hand = talk.focus or talk.shown_ids
    browses = query.has("recommend", "sell") or (query.has("seek", "price") and not at_hand)
    return bool(query.under("feature")) and browses and not query.has("this")


def _best(matches: Sequence[Match], at_least: Fit) -> list[Match]:
    fitting = [match for match in matches if match.fit >= at_least]
    return [match for match in fitting if match.score == fitting[0].score]


def _is_meant(best: Sequence[Match], query: Query, talk: Talk, *, elsewhere: bool) -> bool:
    """Whether the words are said of these products, rather than in passing."""
    one_by_name = len(best) == 1 and not best[0].by_kind
    picks = not best[0].unexplained and any(match.id in talk.shown_ids for match in best)
    if picks and not query.has("service") and not _points_first(query):
        return True
    if all(word.term in cues.listed("everyday") for word in query.subject) and (
        elsewhere or not query.has(*SHOPPING) or query.has("this")
    ):
        return False
    if _points_first(query) and talk.focus:
        # "This towel" may be another product; "does it come with a towel" is not.
        pointer = next(phrase for phrase in query.phrases if "this" in phrase.roles)
        adjoins = query.runs[0][0].token.start - pointer.end < 1 + query.text.isascii()
        return adjoins and not best[0].unexplained and not _is_a_specification(query, talk)
    if elsewhere:
        plain = not query.has("service") and not best[0].unexplained and query.has(*SHOPPING)
        return plain or (one_by_name and best[0].fit is Fit.WHOLE and not best[0].unexplained)
    if not query.has(*BROWSING) and _is_a_specification(query, talk) and not one_by_name:
        return False
    if query.has(*SHOPPING, "describe", "compare") or query.under("feature"):
        return True
    if query.is_noun_phrase and not {*query.runs[-1]} & {*best[0].unexplained}:
        return True
    # With nothing asked, only the bare words are meant: 手机, but not 手机没电了.
    bare = len(query.runs) == 1 and (len(query.subject) > 1 or not is_han(query.subject[0].term))
    return ((bare or len(query.phrases) == 1) and not best[0].unexplained) or (
        one_by_name and query.is_question and best[0].score > 1
    )


def _accounts_for_enough(match: Match, query: Query) -> bool:
    """A long message about something else shares a word with some product by chance."""
    return len(match.unexplained) <= max(2, len(query.subject) // 2) and (
        match.fit > Fit.DESCRIBED or len(match.unexplained) <= len(query.subject) / 2
    )


def _thing_asked_for(query: Query) -> str:
    """The "fridges" of "do you sell fridges?". Empty unless the message is about one thing."""
    nouns = [run for run in query.runs if not all(word.optional for word in run)]
    asks = query.has("sell", "recommend") or (
        query.has("seek", "price", "stock") and (query.is_question or query.text.isascii())
    )
    if not asks or query.has("vague") or len(nouns) != 1 or len(nouns[0]) > _MAX_NOUN:
        return ""
    return query.as_typed([word.token for word in nouns[0]])


def _choose(best: Sequence[Match], matches: Sequence[Match], query: Query, talk: Talk) -> Knowledge:
    products = talk.listings([match.id for match in best[:_CANDIDATES]])
    one_by_name = len(products) == 1 and not best[0].by_kind
    if query.has("recommend", "budget", "cheapest", "dearest") or (
        query.has(*BROWSING) and not one_by_name
    ):
        return _recommend(matches, query, talk, Fit.WHOLE)
    found = narrow(products, query, talk)
    asks = query.has("price", "stock", "this") or bool(query.under("feature"))
    if query.has("want") and best[0].by_kind and not query.has("this") and _is_any(query):
        return _recommend(matches, query, talk, Fit.WHOLE)
    if found.purpose is Purpose.CHOICE and (query.has("want") or (best[0].by_kind and not asks)):
        return _recommend(matches, query, talk, Fit.WHOLE)
    return found


def _recommend(matches: Sequence[Match], query: Query, talk: Talk, at_least: Fit) -> Knowledge:
    """The best matches or, where those break the budget, the next best of the same kind."""
    fitting = [
        m for m in matches if m.fit >= at_least and (m.fit != Fit.LEADING or at_least < Fit.WHOLE)
    ]
    if at_least is Fit.WHOLE:
        fitting = [match for match in fitting if match.score >= fitting[0].score - 1]
    listed = {each.id: each for each in talk.listings([m.id for m in fitting[:_CANDIDATES]])}
    tiers = [
        [listed[match.id] for match in tier if match.id in listed]
        for _, tier in groupby(fitting, key=lambda match: match.score)
    ]
    found = recommend(tiers, query, talk.budget)
    if len(found.products) == 1 and at_least is Fit.WHOLE and not found.outside_budget:
        return replace(found, focus=found.products[0].name)
    return found if found.products else Knowledge()


def _unknown_model(query: Query, talk: Talk) -> str:
    """A model number that the catalogue lacks, as typed. Known ones are not in `query.runs`."""
    if _points_first(query) or _is_a_specification(query, talk):
        return ""
    for run in query.runs:
        for model in model_numbers([word.token for word in run]):
            familiar = model[0].text in talk.index.names.families
            asked_for = glued(*model[:2]) and query.has("price", "stock", "seek", "sell")
            rest = query.text[model[-1].end :]
            amount = query.has("budget") and not glued(*model[:2]) and len(model[1].text) > 2
            in_passing = len(model[1].text) > 5 or rest.startswith("-") or amount
            bare = len(query.subject) <= len(model) or query.has(*SHOPPING, "describe")
            if ((familiar and bare) or asked_for) and not in_passing:
                return "" if talk.index.names.called(joined(model)) else query.as_typed(model)
    return ""


def _brand(query: Query, match: Match) -> str:
    """The shop has no "Sony headphones", whereas it may well have "comfy headphones"."""
    for run in query.runs:
        for word in set(run) & set(match.unexplained):
            if word.token.start and query.text[word.token.start].isupper():
                return query.as_typed([each.token for each in run])
    return ""


def _asks_about_the_focus(query: Query, talk: Talk, matches: Sequence[Match]) -> bool:
    if not talk.focus or query.has("recommend", "sell", "alternative"):
        return False
    explained = any(match.id == talk.focus.id and not match.unexplained for match in matches)
    return (
        query.has("this")
        or _is_a_specification(query, talk)
        or (explained and not query.has("price"))
    )


def _is_a_specification(query: Query, talk: Talk) -> bool:
    """Whether the words left over, and not just a cue, name a detail of the product in focus."""
    if talk.focus is None:
        return False
    tokens = {word.token for run in query.runs for word in run}
    plain = tuple(p for p in query.phrases if not p.roles and p.tokens[0] in tokens)
    asked = asked_of(replace(query, phrases=plain, roles=frozenset()), [talk.focus])
    return bool(asked.options) or (asked != Asked() and not query.has("price"))


def _is_any(query: Query) -> bool:
    """So in "I need a phone", and not in "I'll take the phone"."""
    return not any(phrase.tokens[-1].text in cues.listed("pointer") for phrase in query.phrases)


def _points_first(query: Query) -> bool:
    """Whether "it" comes before the subject, so that the subject is said of it."""
    pointers = [phrase.start for phrase in query.phrases if "this" in phrase.roles]
    return bool(pointers and query.runs) and pointers[0] < query.runs[0][0].token.start
