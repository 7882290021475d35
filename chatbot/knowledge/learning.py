"""FAQ entries that answer customers' questions, without making their words public."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Length
from django.db.models.lookups import LessThan
from django.utils.text import Truncator

from chatbot.knowledge.models import FAQ, FaqEntry, LearnedQuestion
from contextmode.services import revisions

# A message of this many characters is mostly about something else, and would blur the entry.
LONG_MESSAGE = 300
TITLE_CHARACTERS = 60


@transaction.atomic
def make_entry(questions: str, answer: str, message_ids: Iterable[int]) -> FaqEntry:
    """`questions` are public. The messages only help search to find the entry."""
    entry = FaqEntry.objects.create(questions=questions, answer=answer)
    LearnedQuestion.objects.bulk_create(
        LearnedQuestion(entry=entry, message_id=pk) for pk in message_ids
    )
    return entry


def search_phrasings(entries: Sequence[FaqEntry]) -> dict[int, list[str]]:
    """By entry: its own questions, and then its customers'."""
    short = LearnedQuestion.objects.filter(LessThan(Length("message__text"), LONG_MESSAGE))
    learned = _texts(short)
    return {each.pk: list(dict.fromkeys(each.phrasings + learned[each.pk])) for each in entries}


def public_titles(entries: Sequence[FaqEntry]) -> dict[int, str]:
    """By entry: what customers and the model are shown as its question."""
    copied = _texts(LearnedQuestion.objects.filter(copied=True))
    return {entry.pk: _without(copied[entry.pk], entry)[0] for entry in entries}


def remove_copy(learned: LearnedQuestion) -> None:
    """For a message that is about to be erased."""
    if learned.copied:
        entry = FaqEntry.objects.filter(pk=learned.entry_id)
        kept = _without([_one_line(learned.message.text)], entry.get())
        entry.update(questions="\n".join(kept))
    revisions.advance(FAQ)


def _texts(learned: QuerySet[LearnedQuestion]) -> dict[int, list[str]]:
    texts = defaultdict(list)
    for entry_id, text in learned.order_by("pk").values_list("entry", "message__text"):
        texts[entry_id].append(_one_line(text))
    return texts


def _without(texts: Sequence[str], entry: FaqEntry) -> list[str]:
    """The entry's questions less `texts`, or the start of its answer if none is left."""
    kept = [phrasing for phrasing in entry.phrasings if phrasing not in texts]
    return kept or [Truncator(_one_line(entry.answer)).chars(TITLE_CHARACTERS)]


def _one_line(text: str) -> str:
    return " ".join(text.split())
