"""Reads a reply sentence by sentence, and works out what each figure in it is said of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from chatbot.assistant.guard.cues import ends, fills, holds, starts
from chatbot.assistant.guard.figures import Figure, find_figures, find_quantities
from chatbot.assistant.guard.names import Mention, Names, names_option
from chatbot.assistant.guard.text import clauses
from chatbot.knowledge.listings import Listing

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
    subjects: tuple[Subject, ...]
    # Whether the figure's own clause names its subjects, and whether it names them as "A and B".
    named: bool
    joint: bool
    # The products brought in beside them: "dearer than the X200".
    asides: tuple[Subject, ...]
    # The counts in the sentence: "two of them".
    quantities: frozenset[int]

    @property
    def products(self) -> list[Listing]:
        return [product for subject in self.subjects for product in subject]


class Reader:
    """Remembers what earlier sentences spoke of, and the header of the table that it is in."""

    def __init__(self, names: Names, products: Subject, topic: Subject) -> None:
        self._names, self._products = names, products
        self._topic: tuple[Subject, ...] = (topic,)
        self._header: list[str] = []
        self._label = ""

    def possible_figures(self, unfinished: str) -> list[Figure]:
        mentions, heading = self._names.mentions(unfinished), partial(self._heading, unfinished)
        return find_figures(unfinished, mentions, heading, unfinished=True)

    def pass_over(self, sentence: str) -> None:
        """For a sentence known to have no figure."""
        self._remember(sentence, self._names.mentions(sentence), has_figures=False)

    def read(self, sentence: str) -> list[Statement]:
        mentions = self._names.mentions(sentence)
        figures = find_figures(sentence, mentions, partial(self._heading, sentence))
        mentions = [m for m in mentions if not any(figure.overlaps([m]) for figure in figures)]
        quantities = find_quantities(sentence, [*figures, *mentions]) if figures else frozenset()
        statements: list[Statement] = []
        free = list(mentions)
        for index, figure in enumerate(figures):
            start = figures[index - 1].end if index else 0
            end = figures[index + 1].start if index + 1 < len(figures) else len(sentence)
            stretch, heading = sentence[start : figure.start], self._heading(sentence, figure.start)
            lead = f"{heading}: " if heading else clauses(stretch)[-1]
            statement = Statement(
                figure,
                sentence,
                stretch=f"{stretch} {heading}",
                lead=lead,
                trail=clauses(sentence[figure.end : end])[0],
                subjects=statements[-1].subjects if statements else self._topic,
                named=False,
                joint=False,
                asides=_subjects(mention for mention in mentions if mention.aside),
                quantities=quantities,
            )
            before = [mention for mention in free if start <= mention.start < figure.start]
            after = [mention for mention in free if figure.end <= mention.start < end]
            chosen = (
                self._names.mentions(heading)[:1]
                or _in_turn(sentence, mentions, figures, index)
                or _named_for(statement, before, after)
            )
            statements.append(self._said_of(statement, chosen))
            free = [mention for mention in free if mention not in chosen]
        self._remember(sentence, mentions, bool(figures))
        return statements

    def _said_of(self, statement: Statement, chosen: list[Mention]) -> Statement:
        if not chosen:
            if holds("another", statement.stretch):
                return replace(statement, subjects=(self._products,))
            owners = tuple(p for p in self._products if _has_variant_in(statement.lead, p))
            elsewhere = owners and not any(product in owners for product in statement.products)
            return replace(statement, subjects=(owners,)) if elsewhere else statement
        start = statement.figure.start - len(statement.lead)
        subjects = _subjects(chosen)
        if chosen[-1].weak and len(statement.figure.values) == 1:
            # "This phone" is the phone under discussion, where there is one.
            topic = [product for subject in statement.subjects for product in subject]
            meant = tuple(product for product in subjects[-1] if product in topic)
            subjects = (*subjects[:-1], meant or subjects[-1])
        return replace(
            statement,
            subjects=subjects,
            named=chosen[-1].end > start or "|" in statement.sentence,
            joint=len(subjects) > 1 and _are_joined(statement.sentence, chosen),
        )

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
        if not sentence.strip():
            self._header = []
            return
        self._label = sentence.strip(" #:\n") if _is_label(sentence) else ""
        if "|" not in sentence:
            self._header = []
        elif not self._header and not has_figures:
            self._header = sentence.strip().strip("|").split("|")
        spoken_of = [mention for mention in mentions if mention.products and not mention.aside]
        strong = [mention for mention in spoken_of if not mention.weak]
        if strong:
            self._topic = _subjects(strong)
        elif spoken_of:
            # A line that is little but a name is a heading; elsewhere the word may be chance.
            is_heading = sentence.lstrip().startswith("#") or has_figures
            self._topic = (() if is_heading else self._topic) + _subjects(spoken_of)


def _has_variant_in(text: str, product: Listing) -> bool:
    """Only options with a number, such as 1kg, are telling enough to stand for their product."""
    options = {option for variant in product.variants for option in variant.options.values()}
    return any(names_option(text, o) for o in options if o[:1].isdigit() and not o.isdigit())


def _is_label(sentence: str) -> bool:
    return sentence.endswith("\n") and ends("priced", sentence.rstrip())


def _named_for(statement: Statement, before: list[Mention], after: list[Mention]) -> list[Mention]:
    """The mentions that the figure belongs to, or none where it goes on with the last subject."""
    figure, sentence, lead = statement.figure, statement.sentence, statement.lead
    clause_start = 0 if "|" in sentence else figure.start - len(lead)
    near = [mention for mention in before if mention.end > clause_start]
    own = [mention for mention in near if not mention.aside]
    if ends("remainder", lead) and not before:
        return []
    if after and not after[0].aside:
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
    if own:
        if _are_joined(sentence, before):
            return before
        return [mention for mention in own if not mention.weak] or own
    if earlier := [mention for mention in before if not (mention.aside or mention.weak)]:
        return earlier if _are_joined(sentence, earlier) else _last_clause_of(sentence, earlier)
    if before and not before[0].aside and len(sentence[: before[0].start].strip()) <= 4:
        return before[:1]
    if holds("pronoun", statement.stretch):
        return []
    # "If your budget can go to $95, take the Large" names the product a clause later.
    supposed = not before and starts("condition", sentence) and holds("budget", lead)
    trail_end = len(sentence) if supposed else figure.end + len(statement.trail)
    later = [m for m in after if m.start < trail_end and not (m.aside or m.weak)]
    return later[:1] or near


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
    return [mention for mention in mentions if len(clauses(sentence[mention.start : last])) == 1]


def _subjects(mentions: Iterable[Mention]) -> tuple[Subject, ...]:
    by_ids = {tuple(product.id for product in m.products): m.products for m in mentions}
    return tuple(by_ids.values())
