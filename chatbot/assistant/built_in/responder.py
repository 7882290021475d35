"""Decides what the built-in responder has to say."""

from dataclasses import dataclass

from chatbot.assistant.briefing import Briefing
from chatbot.assistant.built_in import remembering, selling
from chatbot.assistant.built_in.phrases import say
from chatbot.assistant.wording import cues
from chatbot.knowledge.listings import Asked, Purpose
from contextmode.core.assembly import Prompt
from contextmode.core.cues import is_question
from contextmode.core.language import mentions
from contextmode.core.tokens import estimate_tokens

SMALL_TALK = ("thanks", "farewell", "greeting", "acknowledgement")
# A longer message that begins with "hello" goes on to ask something.
SMALL_TALK_TOKENS = 6


@dataclass(frozen=True)
class Answer:
    text: str
    # False where it could only say that it does not know.
    known: bool = True


def answer(briefing: Briefing) -> Answer:
    prompt = briefing.prompt
    confirmed = list(remembering.confirmations(prompt))
    if briefing.image_unseen:
        confirmed.insert(0, say(prompt.language, "image_unseen"))
    if confirmed:
        paragraphs = confirmed + _from_knowledge(briefing, policies=is_question(prompt.question))
    else:
        paragraphs = (
            remembering.asked_again(prompt)
            or _from_knowledge(briefing)
            or remembering.best_recollection(prompt)
            or _small_talk(prompt)
        )
    if not paragraphs:
        return Answer(say(prompt.language, "unknown"), known=False)
    return Answer("\n\n".join(paragraphs))


def answer_in_place_of(briefing: Briefing, stopped_kind: str) -> Answer:
    """A true answer, for when the guard has stopped the model's."""
    language, own = briefing.prompt.language, answer(briefing)
    caveat = say(language, "cannot_act" if stopped_kind == "claim" else "no_such_price")
    if not own.known:
        prices = [selling.headline(listing, language) for listing in briefing.knowledge.products]
        return Answer("\n\n".join([caveat] if stopped_kind == "claim" else [*prices, caveat]))
    if stopped_kind == "price" or caveat in own.text:
        return own
    return Answer(f"{own.text}\n\n{caveat}")


def _from_knowledge(briefing: Briefing, *, policies: bool = True) -> list[str]:
    knowledge = briefing.knowledge
    answers = [policy.answer for policy in knowledge.policies if policy.confident and policies][:1]
    # "Does the X200 come with an invoice?" names a product, but asks nothing of its listing.
    only_named = knowledge.asked in (Asked(), Asked(unlisted=True))
    if answers and only_named and knowledge.purpose is Purpose.DETAIL:
        return answers
    return selling.about_products(knowledge, briefing.prompt.language) + answers


def _small_talk(prompt: Prompt) -> list[str]:
    text = prompt.question
    short = estimate_tokens(text) <= SMALL_TALK_TOKENS
    for kind in SMALL_TALK:
        fits = short or (kind in ("thanks", "farewell") and not is_question(text))
        if fits and mentions(text, cues(kind)):
            return [say(prompt.language, kind)]
    return []
