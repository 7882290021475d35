"""The name of the customer, or of whoever receives the order."""

from collections.abc import Iterator

from contextmode.core.extraction.findings import Situation
from contextmode.core.extraction.message import Candidate, Message
from contextmode.core.languages import lexicon

# From the surest form to the least.
_FORMS = {
    form: lexicon.patterns("name", form) for form in ("stated", "introduced", "signed", "answer")
}
_GIVEN = lexicon.pattern("people", "given")


def recognise(message: Message, situation: Situation) -> Iterator[Candidate]:
    seen = set()
    for form, patterns in _FORMS.items():
        for match in message.matches(patterns):
            start, end = match.span("name")
            name = message.text[start:end]
            if start not in seen and len(name.encode()) > 1:
                seen.add(start)
                plausible = _is_capitalised(name) or _GIVEN.match(message.lower, start)
                sure = form == "stated" or (form != "answer" and plausible)
                yield Candidate(name, start, end, bare=not sure)


def _is_capitalised(name: str) -> bool:
    """Whether no word starts in lower case, and the name is not all capitals."""
    return not name.isupper() and not any(word[0].islower() for word in name.split())
