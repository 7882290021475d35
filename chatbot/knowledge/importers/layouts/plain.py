"""A sheet that someone keeps by hand: a product, or one of its variants, on each row."""

from django.utils.translation import gettext_lazy

from chatbot.knowledge.importers import vocabulary
from chatbot.knowledge.importers.columns import (
    Headers,
    Record,
    header_key,
    specification_unless_private,
)
from chatbot.knowledge.importers.drafts import NO_OFFER, Draft, Reader, as_variant
from chatbot.knowledge.importers.errors import read_each
from chatbot.knowledge.importers.layouts.layout import Layout

_OPTIONS = set(vocabulary.listed(vocabulary.OPTION_HEADERS))


def read(records: list[Record], reader: Reader) -> list[Draft]:
    groups: dict[object, list[Draft]] = {}
    for draft in read_each(records, reader.draft):
        key = draft.fields.get("handle"), draft.fields.get("name")
        groups.setdefault(key if any(key) else draft.number, []).append(draft)
    return [draft for group in groups.values() for draft in _products(group)]


def _products(rows: list[Draft]) -> list[Draft]:
    """Rows of one name that differ in colour, size or the like are one product's variants."""
    if len(rows) == 1:
        return rows
    first = rows[0]
    names = [
        name
        for name in dict.fromkeys(name for row in rows for name in row.specifications)
        if header_key(name) in _OPTIONS or first.fields.get("handle")
        if len({row.specifications.get(name) for row in rows}) > 1
    ]
    choices = {tuple(row.specifications.get(name) for name in names) for row in rows}
    skus = {row.fields.get("sku") for row in rows}
    if len(rows) != len(choices) and not (first.fields.get("handle") and len(rows) == len(skus)):
        return rows
    shown = [row for row in rows if row.fields.get("visible", True)]
    variants = [
        as_variant(row, {name: text for name, text in row.specifications.items() if name in names})
        for row in shown or rows
    ]
    fields = (shown or rows)[0].fields | NO_OFFER | {"sku": ""}
    shared = {name: text for name, text in first.specifications.items() if name not in names}
    return [Draft(first.number, fields, shared, variants, first.currencies)]


LAYOUT = Layout(
    name=gettext_lazy("a plain sheet"),
    fits=lambda keys: True,
    headers=Headers(vocabulary.PRODUCT_HEADERS),
    other=specification_unless_private,
    read=read,
)
