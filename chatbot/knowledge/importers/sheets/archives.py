"""Checks that a workbook's zip archive is safe to hand to calamine, which sets no limits."""

import re
from collections import Counter
from functools import lru_cache
from io import BytesIO
from zipfile import ZipFile

from django.utils.translation import gettext as _

from chatbot.knowledge.importers.errors import ImportRefusedError
from chatbot.knowledge.importers.sheets.formats import CellMarker

MAX_UNPACKED_BYTES = 200 * 2**20
MAX_CELLS = 10_000_000

_OTHER_FORMATS = ("content.xml", "workbook.bin")
_ROW_OR_CELL = re.compile(rb"<(?:[\w.-]+:)?(row|c)(?=[\s/>])([^<>]*)>")
_PLACE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)0*(\d+)["']""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[ />]")
_USE_OF_SHARED_TEXT = re.compile(rb't="s"[^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<')


def repacked(data: bytes) -> BytesIO:
    """The archive without pictures or compression, so that no part can outgrow its stated size."""
    copy, shared_lengths, uses = BytesIO(), list[int](), Counter[bytes]()
    with ZipFile(BytesIO(data)) as archive, ZipFile(copy, "w") as target:
        members = [archive.getinfo(name) for name in dict.fromkeys(archive.namelist())]
        members = [member for member in members if "/media/" not in member.filename]
        # calamine also takes ods and xlsb, whose extent cannot be checked in this way.
        if any(member.filename.lower().endswith(_OTHER_FORMATS) for member in members):
            raise ImportRefusedError(
                _("This kind of workbook cannot be read. Save it as xlsx or CSV.")
            )
        _check_size(sum(member.file_size for member in members))
        marker = CellMarker(_part(archive, "xl/workbook.xml"), _part(archive, "xl/styles.xml"))
        for member in members:
            part = _part(archive, member.filename)
            if "sharedstrings" in member.filename.lower():
                shared_lengths = list(map(len, _SHARED_TEXT.split(part)[1:]))
            else:
                _check_extent(part)
                uses.update(use[1] for use in _USE_OF_SHARED_TEXT.finditer(part))
                part = marker.mark(part)
            target.writestr(member.filename, part)
    # A text is stored once, but unpacked for each cell that holds it.
    _check_size(sum(length * uses[b"%d" % n] for n, length in enumerate(shared_lengths)))
    copy.seek(0)
    return copy


def _part(archive: ZipFile, name: str) -> bytes:
    if name not in archive.NameToInfo:
        return b""
    with archive.open(name) as file:
        return file.read(archive.getinfo(name).file_size)


def _check_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise ImportRefusedError(
            _("The workbook unpacks to more than %(limit)d MB. Save it as CSV, or split it.")
            % {"limit": MAX_UNPACKED_BYTES // 2**20}
        )


def check_area(rows: int, columns: int) -> None:
    """calamine allocates the whole rectangle, so one stray, far cell could exhaust the memory."""
    if rows * columns > MAX_CELLS:
        raise ImportRefusedError(
            _(
                "A sheet reaches to row %(rows)d and column %(columns)d, which is more than "
                "%(limit)d cells. Delete the stray cells, or save it as CSV."
            )
            % {"rows": rows, "columns": columns, "limit": MAX_CELLS}
        )


def _check_extent(sheet: bytes) -> None:
    row = column = height = width = 0
    for tag in _ROW_OR_CELL.finditer(sheet):
        # A row or cell that gives no place follows the one before it.
        place = _PLACE.search(tag[2])
        letters, number = place.groups() if place else (b"", b"")
        if tag[1] == b"row":
            row, column = int(number[:12] or row + 1), 0
            continue
        column = _column_number(letters[:8]) or column + 1
        # Formatting alone takes no memory.
        if not tag[2].endswith(b"/"):
            height, width = max(height, int(number[:12] or row)), max(width, column)
    check_area(height, width)


@lru_cache(maxsize=1024)
def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1]))
