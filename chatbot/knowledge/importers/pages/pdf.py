"""Extracts a PDF's text as Markdown: larger or bold lines are headings, and wrapped lines join."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from io import BytesIO
from statistics import median
from typing import Any

from django.utils.translation import gettext as _
from pypdf import PageObject, PdfReader
from pypdf.errors import DependencyError, PyPdfError

from chatbot.knowledge.importers.errors import ImportRefusedError
from chatbot.knowledge.importers.headings import LONGEST_HEADING, is_marked_as_heading
from chatbot.knowledge.importers.pages.questions import has_label
from chatbot.languages import lexicon
from contextmode.core.text.normalise import has_han

MAX_PAGES = 200
MAX_DRAWING_BYTES = 10 * 2**20

# In points: half an inch, where a browser prints the date and the address.
_MARGIN = 36
# In characters: a document with no longer line has no wrapped ones.
_NARROWEST_COLUMN = 40
_DAMAGE = (PyPdfError, DependencyError, LookupError, ValueError, TypeError, AttributeError)
# Fonts map some Chinese characters to look-alike radicals, and "fi" to one ligature.
_LOOK_ALIKE = re.compile("[\u2f00-\u2fdf\ufb00-\ufb06]")
_RADICALS = str.maketrans(lexicon.table("import_answers", "look_alikes"))
_LIST_ITEM = re.compile(r"[-•·●▪*\uf0b7]|\(?\d{1,2}[.、)](?!\d)")


@dataclass
class _Line:
    text: str
    size: float
    bold: bool
    # From the page's foot.
    height: float

    @property
    def width(self) -> float:
        wide = sum(unicodedata.east_asian_width(character) in "WF" for character in self.text)
        return (len(self.text) + wide) * self.size


def pdf_text(data: bytes) -> str:
    try:
        pages = [_lines(page) for page in _checked_pages(PdfReader(BytesIO(data)))]
    except (*_DAMAGE, NotImplementedError, ArithmeticError) as error:
        raise ImportRefusedError(
            _("The file is damaged, has a password or is no PDF (%(cause)s).") % {"cause": error}
        ) from error
    lines = _without_margins(pages)
    if not lines:
        raise ImportRefusedError(
            _("The PDF holds no text, perhaps because it is a scan. Import the original document.")
        )
    return _markdown(lines)


def _checked_pages(pdf: PdfReader) -> list[PageObject]:
    size = 0
    for page in pdf.pages:
        contents = page.get_contents()
        size += 0 if contents is None else len(contents.get_data())
        if len(pdf.pages) > MAX_PAGES or size > MAX_DRAWING_BYTES:
            raise ImportRefusedError(
                _("The PDF has more than %(pages)d pages, or too much on them. Split it.")
                % {"pages": MAX_PAGES}
            )
    return list(pdf.pages)


def _lines(page: PageObject) -> list[_Line]:
    lines = [_Line("", 0, True, 0)]

    def visit(text: str, outer: Any, inner: Any, font: Any, size: float) -> None:
        size = round(abs(size) * math.hypot(*inner[2:4]) * math.hypot(*outer[2:4]), 1)
        for position, piece in enumerate(text.translate(_RADICALS).split("\n")):
            if position:
                lines.append(_Line("", 0, True, 0))
            line = lines[-1]
            line.text += _LOOK_ALIKE.sub(lambda c: unicodedata.normalize("NFKC", c[0]), piece)
            if piece.strip():
                line.size = max(line.size, size)
                line.bold &= "bold" in str((font or {}).get("/BaseFont")).lower()
                line.height = inner[4] * outer[1] + inner[5] * outer[3] + outer[5]

    page.extract_text(visitor_text=visit)
    for line in lines:
        line.text = " ".join(line.text.split())
    usual = median([line.size for line in lines if line.text] or [0])
    foot, head = float(page.mediabox.bottom), float(page.mediabox.top)

    def in_margin(line: _Line) -> bool:
        return line.size < usual and 0 < min(line.height - foot, head - line.height) < _MARGIN

    return [line for line in lines if line.text and not in_margin(line)]


def _without_margins(pages: list[list[_Line]]) -> list[_Line]:
    """Drops page numbers, and what is repeated at the head or foot of most pages."""

    def place(line: _Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.height)

    edges = [
        [line for line in page if line.height in (min(heights), max(heights))]
        for page in pages
        if (heights := {line.height for line in page})
    ]
    uses = Counter(key for page in edges for key in set(map(place, page)))
    margins = {
        id(line)
        for page in edges
        for line in page
        if uses[place(line)] > max(1, len(pages) / 2) or re.fullmatch(r"\d{1,3}(/\d+)?", line.text)
    }
    return [line for page in pages for line in page if id(line) not in margins]


def _markdown(lines: list[_Line]) -> str:
    styles: Counter[tuple[float, bool]] = Counter()
    for line in lines:
        styles[line.size, line.bold] += len(line.text)
    # The body is the smallest style that has a fair share of the text.
    body = min(style for style, used in styles.items() if used >= max(styles.values()) / 3)
    full = max(line.width for line in lines if (line.size, line.bold) == body)
    full = max(full, _NARROWEST_COLUMN * body[0])
    larger = sorted((s for s in styles if s[0] > body[0] * 1.08 or s[1] > body[1]), reverse=True)
    blocks: list[_Line] = []
    for previous, line in zip([None, *lines], lines, strict=False):
        if previous and _continues(previous, line, full):
            unspaced = has_han(previous.text[-1] + line.text[0]) or previous.text.endswith("-")
            blocks[-1].text += ("" if unspaced else " ") + line.text
        else:
            blocks.append(_Line(line.text, line.size, line.bold, line.height))

    def marks(block: _Line) -> str:
        style = block.size, block.bold
        if style not in larger or len(block.text) > 2 * LONGEST_HEADING or block.text[-1] in ".。":
            return ""
        return "#" * min(6, larger.index(style) + 1) + " "

    return "\n\n".join(marks(block) + block.text for block in blocks)


def _continues(previous: _Line, line: _Line, full: float) -> bool:
    """Whether the line before was wrapped, as against ended."""
    if abs(previous.size - line.size) > 0.08 * line.size or previous.bold != line.bold:
        return False
    if _LIST_ITEM.match(line.text) or has_label(line.text) or is_marked_as_heading(line.text):
        return False
    return previous.width > 0.75 * full and previous.height - line.height < 1.9 * line.size
