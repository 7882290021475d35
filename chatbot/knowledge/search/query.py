"""A customer's message as product search sees it: its cues, and the words that it is about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, zip_longest

from chatbot.knowledge.search import cues
from chatbot.knowledge.search.cues import Phrase
from chatbot.knowledge.search.names import Naming
from chatbot.knowledge.search.tokens import Token, glued, is_han, is_number, singular
from contextmode.core.cues import is_question

# A question is short; what goes on past this many words is a story.
MAX_WORDS = 40

_CLAUSE_END = re.compile(r"[,;?!，。；？！\n]|\. | and ")
_DESCRIBING = ("feature.", "colour.", "size.", "number", "unit")
_PICKED = re.compile(rf" ?(?:{'|'.join(cues.listed('picked'))})(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Word:
    token: Token
    # As the index spells it.
    term: str
    # A colour, feature or number may be in a product's name, or be asked of any product.
    optional: bool


# Words that follow one another with no cue between them, as those of one noun phrase do.
Run = tuple[Word, ...]


@dataclass(frozen=True)
class Query:
    text: str
    phrases: tuple[Phrase, ...]
    roles: frozenset[str]
    runs: tuple[Run, ...]
    namings: tuple[Naming, ...]

    def has(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    def under(self, table: str) -> list[str]:
        return [name for phrase in self.phrases for name in phrase.under(table)]

    @cached_property
    def subject(self) -> list[Word]:
        return [word for run in self.runs for word in run if not word.optional]

    @property
    def is_question(self) -> bool:
        return is_question(self.text) or self.text.rstrip().endswith(cues.listed("question_end"))

    @cached_property
    def picks_by(self) -> frozenset[str]:
        """The roles of the words that single one product out: 降噪的那个, "the cheaper one"."""
        return frozenset(
            role
            for phrase in self.phrases
            if _PICKED.match(self.text, phrase.end)
            for role in phrase.roles
        )

    @property
    def is_noun_phrase(self) -> bool:
        """So in 给狗用的牵引绳, which asks for the thing, and not in 这是我的牵引绳."""
        if not self.runs or any(word in self.text for word in cues.listed("speaker")):
            return False
        noun = self.runs[-1]
        described = self.text[: noun[0].token.start].endswith(cues.listed("attributive"))
        return described and noun[-1].token.end == self.phrases[-1].end

    @property
    def suffixes(self) -> list[str]:
        """The "Pro Max" of "and the Pro Max?", where the message names nothing else."""
        said = [word.token.text for word in self.subject]
        return said if set(said) <= set(cues.listed("model_suffix")) else []

    def clauses(self) -> list["Query"]:
        return [parse(clause) for clause in _CLAUSE_END.split(self.text)]

    def as_typed(self, tokens: Sequence[Token]) -> str:
        return self.text[tokens[0].start : tokens[-1].end]


def parse(text: str, without: Sequence[Naming] = ()) -> Query:
    """`without` are products' names, whose words are neither cues nor left to search for."""
    phrases = _without_stray_places(cues.read(blank_out(text, without)))
    roles = frozenset(role for phrase in phrases for role in phrase.roles)
    # "Over" and 左右 speak of a budget only beside an amount.
    if any("bound" in a.roles | b.roles and _is_amount(a, b) for a, b in _near_pairs(phrases)):
        roles |= {"budget"}
    return Query(text, tuple(phrases), roles, _runs(text, phrases), tuple(without))


def blank_out(text: str, namings: Sequence[Naming]) -> str:
    for naming in namings:
        text = text[: naming.start].ljust(naming.end) + text[naming.end :]
    return text


def _near_pairs(phrases: Sequence[Phrase]) -> Iterable[tuple[Phrase, Phrase]]:
    return pairwise(phrase for phrase in phrases if phrase.roles != {"filler"})


def _is_amount(*phrases: Phrase) -> bool:
    return any(is_number(p.tokens[0].text) or p.roles & {"number", "unit"} for p in phrases)


def _without_stray_places(phrases: list[Phrase]) -> list[Phrase]:
    """No product is meant by "the first time" or "the last week"."""
    stray = [
        phrase
        for phrase, following in pairwise(phrases)
        if phrase.under("place")
        and phrase.tokens[0].text in cues.listed("pointer")
        and following.start - phrase.end == 1
        and not following.roles - {"service"}
    ]
    return [Phrase(p.tokens, frozenset({"filler"})) if p in stray else p for p in phrases]


def _runs(text: str, phrases: Sequence[Phrase]) -> tuple[Run, ...]:
    found: list[Word] = []
    for phrase, following in zip_longest(phrases, phrases[1:]):
        roles = [role for role in phrase.roles if not role.startswith(("topic.", "form"))]
        # The A of A10 and the S of S24 are no cues.
        if following and glued(phrase.tokens[-1], following.tokens[0]):
            roles = []
        if all(role.startswith(_DESCRIBING) for role in roles):
            for token in phrase.tokens:
                suffix = bool(found) and glued(found[-1].token, token)
                ending = bool(found) and token.text in cues.listed("noun_ending")
                optional = bool(roles) or suffix or ending or is_number(token.text)
                found.append(Word(token, singular(token.text), optional))
    runs: list[list[Word]] = []
    for word in found[:MAX_WORDS]:
        if runs and _adjoins(text, runs[-1][-1].token, word.token):
            runs[-1].append(word)
        else:
            runs.append([word])
    return tuple(tuple(run) for run in runs)


def _adjoins(text: str, left: Token, right: Token) -> bool:
    gap = text[left.end : right.start]
    return not gap if is_han(left.text) and is_han(right.text) else not gap.strip(" -\u3000")
