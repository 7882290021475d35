"""Finds the few old turns that bear on a question, for what no slot covers."""

import math
import re
from collections.abc import Sequence

from contextmode.core.cues import is_personal, looks_back
from contextmode.core.language import HAN, fold
from contextmode.core.messages import Source, Turn
from contextmode.core.vocabulary import CHINESE_STOP_WORDS, ENGLISH_STOP_WORDS, KINDRED_WORDS

MAX_TERMS = 40
# How much a term counts: a word or a pair of characters, one character alone, or a kindred word.
WORD, CHARACTER, KINDRED = 1.0, 0.5, 0.6
# How much it counts by who said it: the customer, the question that they answered, or the reply.
OWN_WORDS, PROMPTING, REPLY = 1.0, 0.8, 0.3
# The score that a turn needs, where 1 is a word that the customer used in that turn alone.
NEEDED_LOOKING_BACK, NEEDED_IF_PERSONAL, NEEDED_OTHERWISE = 0.1, 0.45, 1.5

_STOP = re.compile("|".join(sorted(CHINESE_STOP_WORDS, key=len, reverse=True)))
_WORD = re.compile(rf"[{HAN}]+|[a-z0-9]{{2,}}")
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ies|ing|ed|es|ic|e|s|y)$|(?<=[a-z]{2}[^s])s$")


def recall(question: str, turns: Sequence[Turn], limit: int) -> list[Turn]:
    """Up to `limit` of `turns`, the best first, each with the question that it answered."""
    terms = _terms(question)
    if not (terms and turns and limit):
        return []
    scores = _scores(terms, turns)
    looking_back = looks_back(question)

    def needed(turn: Turn) -> float:
        if looking_back:
            return NEEDED_LOOKING_BACK
        return NEEDED_IF_PERSONAL if is_personal(turn[0].text) else NEEDED_OTHERWISE

    chosen: dict[str, Turn] = {}
    for index in sorted(scores, key=lambda index: (scores[index], index), reverse=True):
        turn = turns[index]
        if len(chosen) == limit or scores[index] < NEEDED_LOOKING_BACK:
            break
        # An earlier asking of the same question holds no answer that its source lacks.
        if scores[index] >= needed(turn) and turn[0].text != question:
            chosen.setdefault(turn[0].text, (*_prompting(turns, index), *turn))
    return list(chosen.values())


def _terms(question: str) -> dict[str, float]:
    terms: dict[str, float] = {}
    for word in _WORD.findall(_STOP.sub(" ", fold(question))):
        if not word.isascii():
            terms |= dict.fromkeys(word, CHARACTER)
            terms |= {word[at : at + 2]: WORD for at in range(len(word) - 1)}
        elif word not in ENGLISH_STOP_WORDS:
            terms[_stem(word)] = WORD
    terms = dict(list(terms.items())[-MAX_TERMS:])
    for group in _KINDRED_STEMS:
        if not group.isdisjoint(terms):
            terms = dict.fromkeys(sorted(group), KINDRED) | terms
    return terms


def _stem(word: str) -> str:
    return _ENDING.sub("", word)


_KINDRED_STEMS = [frozenset(map(_stem, group)) for group in KINDRED_WORDS]


def _scores(terms: dict[str, float], turns: Sequence[Turn]) -> dict[int, float]:
    lines = [
        (index, message, fold(message.text)) for index, turn in enumerate(turns) for message in turn
    ]
    scores: dict[int, float] = {}
    for term, weight in terms.items():
        found: dict[int, float] = {}
        for index, message, text in lines:
            if term not in text or not _starts_a_word(term, text):
                continue
            if message.source == Source.CUSTOMER:
                found[index] = OWN_WORDS
                continue
            found.setdefault(index, REPLY)
            if _prompting(turns, index + 1) == (message,):
                found[index + 1] = PROMPTING
        for index, share in found.items():
            rarity = math.log(1 + len(turns) / len(found)) / math.log(1 + len(turns))
            scores[index] = scores.get(index, 0) + weight * share * rarity
    return scores


def _starts_a_word(term: str, text: str) -> bool:
    if not term.isascii():
        return True
    ending = r"s?(?![a-z])" if len(term) < 4 else ""
    return re.search(rf"(?<![a-z]){term}{ending}", text) is not None


def _prompting(turns: Sequence[Turn], index: int) -> Turn:
    """The question that the customer was answering in `turns[index]`, if there was one."""
    if not 0 < index < len(turns):
        return ()
    last = turns[index - 1][-1]
    return (last,) if last.source != Source.CUSTOMER and "?" in fold(last.text) else ()
