"""Reads a reply sentence by sentence, and works out what each figure in it is said of."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial
from itertools import pairwise

from chatbot.assistant.guard.buffer import folded, plain
from chatbot.assistant.guard.figures import MINUS, Figure, find_figures, find_quantities
from chatbot.assistant.guard.foreign import is_foreign
from chatbot.assistant.guard.ground_truth import GroundTruth
from chatbot.assistant.guard.patterns import ends, fills, holds, starts, subject_clauses
from chatbot.assistant.guard.roles import Role, role_of
from chatbot.assistant.guard.subjects import Mention, Subjects
from chatbot.assistant.products import variants_named
from chatbot.knowledge.listings import Listing
from chatbot.knowledge.search.names import MAX_MEANT
from contextmode.core.text.words import is_han

# How far from the price "about $40" may be.
ROUGHLY = Decimal("0.02")
# How much of the reply before a sentence bears on it.
EARLIER_CHARACTERS = 600

_OPERATOR_AFTER = re.compile(r" ?[-+×*] ?[\d$¥€£]")

# The products that one name may stand for.
Subject = tuple[Listing, ...]


@dataclass(frozen=True)
class Statement:
    figure: Figure
    sentence: str
    # The text back to the previous figure, and the part of it in the figure's own clause.
    stretch: str
    lead: str
    # The rest of the clause, up to the next figure.
    trail: str
    until_next: str
    subjects: tuple[Subject, ...]
    # Whether the figure's own clause names its subjects, and whether it names them as "A and B".
    named: bool
    joint: bool
    # The products brought in beside them: "dearer than the X200".
    asides: tuple[Subject, ...]
    # The counts in the sentence: "two of them".
    quantities: frozenset[int]
    # The reply up to the sentence; and the products named in the sentence, and so far.
    earlier: str
    in_sentence: Sequence[Listing]
    in_reply: Sequence[Listing]
    # The sentence and the figure's clause, without the products' names.
    bare_sentence: str
    without_names: str
    # The customer's message, for each product that it is about.
    asked: Mapping[Listing, str]
    # It is in a language whose words we cannot read.
    foreign: bool

    @property
    def products(self) -> list[Listing]:
        return [product for subject in self.subjects for product in subject]

    @property
    def clause(self) -> str:
        return f"{self.lead} {self.trail}"

    @cached_property
    def role(self) -> Role:
        if self.is_taken_off:
            return Role.SAVING
        # A zero stands in for the next figure: "$50+" is a threshold, and "$50 + $8" is none.
        role = role_of(self.lead, f"{self.trail}0" if self._runs_on else self.trail)
        return Role.PLAIN if role is Role.FEE and self.is_a_sum else role

    @property
    def is_a_sum(self) -> bool:
        # In "$9 come to $45", the words after the first figure are said of the second.
        trailing = starts("sum_only", self.trail) and not self._runs_on
        return holds("sum_only", self.lead) or trailing

    @property
    def is_taken_off(self) -> bool:
        """Whether the figure is subtracted, as $8 is in "$80 - $8" and "$80 - 10% ($8)"."""
        return MINUS.search(self.sentence, 0, self.figure.start) is not None

    @property
    def is_a_term(self) -> bool:
        """Whether it stands on the left of an equation."""
        rest = self.sentence[self.figure.end :]
        beside = _OPERATOR_AFTER.match(rest) or self.lead.rstrip().endswith("+")
        return bool(beside) and "=" in rest

    @property
    def is_in_brackets(self) -> bool:
        """Straight after another figure, as $24 is in "$18 (was $24)"."""
        return self.stretch.lstrip().startswith("(") and not self.sentence.startswith(self.lead)

    @property
    def _runs_on(self) -> bool:
        """Whether the next figure is in the same clause."""
        return self.trail == self.until_next and not self.sentence.endswith(self.trail)

    @cached_property
    def leeway(self) -> Decimal:
        rough = ends("about", self.lead) or starts("about_after", self.trail)
        return max(self.figure.values[0] * ROUGHLY, Decimal("0.05")) if rough else Decimal(0)


class StatementReader:
    """Remembers what earlier sentences spoke of, and the header of the table that it is in."""

    def __init__(self, truth: GroundTruth, names: Subjects) -> None:
        self._truth, self._names = truth, names
        self._products = tuple(dict.fromkeys([*truth.discussed, *truth.offered]))
        self._message = plain(truth.customer_texts[-1]) if truth.customer_texts else ""
        asked = names.mentions(self._message)
        hinted = _subjects(asked) if all(mention.weak for mention in asked) else ()
        self._topic = tuple((product,) for product in truth.in_hand) + hinted or (self._products,)
        self._earlier, self._named = "", list[Listing]()
        self._header: list[str] = []
        self._label = ""

    def pass_over(self, sentence: str) -> None:
        """Notes the products in a sentence that has no figure."""
        self._remember(sentence, self._names.mentions(sentence), has_figures=False)

    def read(self, written: str) -> list[Statement]:
        sentence, mentions = folded(written), self._names.mentions(written)
        heading_at, bare = partial(self._heading, written), _without(sentence, mentions)
        foreign = is_foreign(f"{self._message} {self._earlier} {bare}")
        figures = find_figures(
            sentence, mentions, lambda at: folded(heading_at(at)), doubtful=True, foreign=foreign
        )
        mentions = [m for m in mentions if not any(figure.overlaps([m]) for figure in figures)]
        sure = [mention for mention in mentions if not mention.weak]
        quantities = find_quantities(sentence, [*figures, *sure]) if figures else frozenset()
        in_sentence = [product for mention in mentions for product in mention.products]
        statements: list[Statement] = []
        free = list(mentions)
        for index, figure in enumerate(figures):
            start = figures[index - 1].end if index else 0
            end = figures[index + 1].start if index + 1 < len(figures) else len(sentence)
            stretch, heading = sentence[start : figure.start], heading_at(figure.start)
            lead = f"{folded(heading)}: " if heading else subject_clauses(stretch)[-1]
            trail = subject_clauses(sentence[figure.end : end])[0]
            statement = Statement(
                figure,
                sentence,
                stretch=f"{stretch} {folded(heading)}",
                lead=lead,
                trail=trail,
                until_next=sentence[figure.end : end],
                subjects=statements[-1].subjects if statements else self._topic,
                named=False,
                joint=False,
                asides=_subjects(mention for mention in mentions if mention.aside),
                quantities=quantities,
                earlier=self._earlier,
                in_sentence=in_sentence,
                in_reply=[*self._named, *in_sentence],
                bare_sentence=bare,
                without_names=bare[max(figure.start - len(lead), 0) : figure.end + len(trail)],
                asked=dict.fromkeys(self._truth.in_hand, self._message),
                foreign=foreign,
            )
            before = [mention for mention in free if start <= mention.start < figure.start]
            after = [mention for mention in free if figure.end <= mention.start < end]
            chosen = (
                self._names.mentions(heading)[:1]
                or _in_turn(sentence, mentions, figures, index)
                or _named_for(statement, before, after)
            )
            statements.append(self._said_of(statement, chosen))
            free = [each for each in free if each.start not in {m.start for m in chosen}]
        self._remember(written, mentions, bool(figures))
        return statements

    def _said_of(self, statement: Statement, chosen: list[Mention]) -> Statement:
        """Sets the statement's subjects: the products clearly named, or else the likely ones."""
        start, topic = statement.figure.start - len(statement.lead), statement.products
        if chosen and not (chosen[-1].weak and chosen[-1].products):
            subjects = _subjects(chosen)
            named = chosen[-1].end > start or "|" in statement.sentence
            joint = len(subjects) > 1 and _are_joined(statement.sentence, chosen)
            return replace(statement, subjects=subjects, named=named, joint=joint)
        owners = tuple(p for p in self._truth.discussed if _hints_at(statement.lead, p))
        if chosen:
            return self._said_of_a_word(statement, chosen, owners)
        if holds("another", statement.stretch):
            return replace(statement, subjects=((*statement.in_reply, *self._products),))
        if holds("every", statement.stretch) and len(statement.subjects) > 1:
            return replace(statement, joint=True)
        if owners and not any(product in owners for product in topic):
            return replace(statement, subjects=(owners,))
        if holds("versus", statement.lead):
            return replace(
                statement, subjects=((*topic, *statement.in_reply, *self._truth.in_hand),)
            )
        return statement

    def _said_of_a_word(
        self, statement: Statement, chosen: list[Mention], owners: Subject
    ) -> Statement:
        """Sets the subjects for a weak name, such as "this phone" or "fleece"."""
        if len(chosen) > 1 and _are_joined(statement.sentence, chosen):
            return replace(statement, subjects=_subjects(chosen), joint=True)
        fitting, topic = [p for mention in chosen for p in mention.products], statement.products
        meant, few = [product for product in fitting if product in topic], len(fitting) <= MAX_MEANT
        several = len(statement.figure.values) > 1
        if meant and not several and (few or holds("pronoun", statement.lead)):
            return replace(statement, subjects=(tuple(meant),), named=True)
        likely = fitting if few and not self._named else fitting + topic
        return replace(statement, subjects=((*likely, *owners),), named=True)

    def _heading(self, sentence: str, position: int) -> str:
        """The column's header for a place in a table, or the label on the line above."""
        if "|" not in sentence:
            return "" if sentence[:position].strip(" -") else self._label
        cells = sentence[:position].strip().removeprefix("|").split("|")
        if not 1 < len(cells) <= len(self._header):
            return ""
        column = self._header[len(cells) - 1]
        return " ".join(
            [column, cells[0]] if self._names.mentions(column) else [*cells[:-1], column]
        )

    def _remember(self, sentence: str, mentions: list[Mention], has_figures: bool) -> None:
        self._earlier = (self._earlier + _without(folded(sentence), mentions))[-EARLIER_CHARACTERS:]
        self._named += [p for mention in mentions if not mention.weak for p in mention.products]
        if not sentence.strip():
            self._header = []
            return
        self._label = sentence.strip(" #:\n") if _is_label(sentence) else ""
        if "|" not in sentence:
            self._header = []
        elif not self._header and not has_figures:
            self._header = sentence.strip().strip("|").split("|")
        spoken_of = [mention for mention in mentions if mention.products and not mention.aside]
        if strong := [mention for mention in spoken_of if not mention.weak]:
            self._topic = _subjects(strong)
        elif spoken_of and not (self._named and holds("pronoun", folded(sentence)[:12])):
            # A heading is little but a name; elsewhere the word may be chance.
            is_heading = sentence.lstrip().startswith("#")
            self._topic = (() if is_heading else self._topic) + _subjects(spoken_of)
        elif not spoken_of and not holds("pronoun", folded(sentence)):
            # After "With the Timer Pro, yes.", there is nothing else for "it" to be.
            self._topic += _subjects(each for each in mentions if each.products and not each.weak)


def _hints_at(text: str, product: Listing) -> bool:
    """Whether `text` names an option such as 1kg, or ends as the product's Chinese name does."""
    if is_han(kind := product.title[-1]) and text.rstrip().endswith(kind):
        return True
    named = variants_named(product, text) if len(product.prices) > 1 else []
    return any(o[:1].isdigit() and not o.isdigit() for each in named for o in each.options.values())


def _without(sentence: str, mentions: Sequence[Mention]) -> str:
    """Replaces the products' names with spaces, keeping the length."""
    for name in mentions:
        if not name.weak:
            sentence = sentence[: name.start].ljust(name.end) + sentence[name.end :]
    return sentence


def _is_label(sentence: str) -> bool:
    return sentence.endswith("\n") and ends("priced", folded(sentence).rstrip())


def _named_for(statement: Statement, before: list[Mention], after: list[Mention]) -> list[Mention]:
    """The mentions that the figure belongs to, or none where it goes on with the last subject."""
    figure, sentence, lead = statement.figure, statement.sentence, statement.lead
    clause_start = 0 if "|" in sentence else figure.start - len(lead)
    near = [mention for mention in before if mention.end > clause_start]
    own = [mention for mention in near if not mention.aside]
    if not before and (ends("remainder", lead) or statement.is_in_brackets):
        return []
    # In "the Tea Box, $20: Oolong and Assam", what follows describes what went before.
    described = statement.trail.startswith(":") and any(not mention.weak for mention in before)
    if after and not (after[0].aside or described):
        linked = fills("names_after", sentence[figure.end : after[0].start])
        if linked and (not own or ends("attributive", lead)):
            return _joined_to(sentence, after)
    fronted = after and not before and fills("fronted", statement.stretch)
    if fronted and not holds("pronoun", sentence[figure.end : after[0].start]):
        return _joined_to(sentence, after)
    if before and not near and starts("relative", sentence[before[-1].end :]):
        return before[-1:]
    if near and near[-1].aside and fills("appended", sentence[near[-1].end : figure.start]):
        # "A is dearer than B at $5" can be read either way, but "than B ($5)" cannot.
        return near[-1:] if "(" in lead or not own else [*own, near[-1]]
    if own and not (all(m.weak for m in own) and starts("each", statement.trail) and after):
        if _are_joined(sentence, before) and not (before[0].weak and lead.endswith("(")):
            return before
        return [mention for mention in own if not mention.weak] or _beside_a_name(before, own)
    if earlier := [mention for mention in before if not (mention.aside or mention.weak)]:
        return earlier if _are_joined(sentence, earlier) else _last_clause_of(sentence, earlier)
    if before and not before[0].aside and len(sentence[: before[0].start].strip()) <= 4:
        return before[:1]
    if holds("pronoun", statement.stretch):
        return []
    # "If your budget can go to $95, take the Large" names the product a clause later.
    supposed = not before and starts("condition", sentence) and holds("budget", lead)
    trail_end = len(sentence) if supposed else figure.end + len(statement.trail)
    later = [
        m
        for m in after
        if m.start < trail_end and not (m.aside or m.weak)
        if supposed or not holds("conjunction", sentence[figure.end : m.start])
    ]
    listed = (
        [m for m in after if not m.weak] if ends("each", statement.trail.partition(":")[0]) else []
    )
    return listed or later[:1] or near


def _beside_a_name(before: list[Mention], own: list[Mention]) -> list[Mention]:
    """Adds the products named earlier to each mention: "the Taurus, a waterproof jacket: $65"."""
    named = tuple(p for mention in before if not mention.weak for p in mention.products)
    return [replace(mention, products=mention.products + named) for mention in own]


def _in_turn(
    sentence: str, mentions: list[Mention], figures: list[Figure], index: int
) -> list[Mention]:
    """For "A and B cost $1 and $2", the name in the figure's place."""
    listed = [mention for mention in mentions if mention.end <= figures[0].start]
    run = figures[: len(listed)]
    if not (index < len(listed) == len(run) > 1 and _are_joined(sentence, listed)):
        return []
    return [listed[index]] if _are_joined(sentence, run) else []


def _are_joined(sentence: str, spans: Sequence[Mention | Figure]) -> bool:
    gaps = [sentence[one.end : other.start] for one, other in pairwise(spans)]
    # Commas alone make no list: "unlike A, B is…".
    return all(fills("joiner", gap) for gap in gaps) and holds("conjunction", "".join(gaps))


def _joined_to(sentence: str, mentions: list[Mention]) -> list[Mention]:
    return mentions if _are_joined(sentence, mentions) else mentions[:1]


def _last_clause_of(sentence: str, mentions: list[Mention]) -> list[Mention]:
    last = mentions[-1].start
    return [
        mention for mention in mentions if len(subject_clauses(sentence[mention.start : last])) == 1
    ]


def _subjects(mentions: Iterable[Mention]) -> tuple[Subject, ...]:
    by_ids = {tuple(product.id for product in m.products): m.products for m in mentions}
    return tuple(by_ids.values())
