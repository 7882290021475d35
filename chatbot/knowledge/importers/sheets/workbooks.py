"""The cells of a spreadsheet file, as text."""

from collections.abc import Iterator
from datetime import date, time
from decimal import Decimal
from io import BytesIO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile
from zlib import error as ZlibError  # noqa: N812

from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from chatbot.knowledge.importers.errors import ImportRefusedError
from chatbot.knowledge.importers.pacing import paced
from chatbot.knowledge.importers.sheets.archives import check_area, repacked
from chatbot.knowledge.importers.sheets.formats import FORMATTED

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = (
    CalamineError,
    ParseError,
    BadZipFile,
    ZlibError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


class NumberCell(str):
    """A cell that the spreadsheet holds as a number, so its point is surely a decimal point."""

    __slots__ = ()


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _XLS))


def is_xls(data: bytes) -> bool:
    return data.startswith(_XLS)


def read_sheets(data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """The name and rows of each sheet that is neither hidden nor empty."""
    try:
        workbook = CalamineWorkbook.from_filelike(
            repacked(data) if data.startswith(_ZIP) else BytesIO(data)
        )
        for about in workbook.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible:
                rows = _rows(workbook.get_sheet_by_name(about.name))
                if rows:
                    yield about.name, rows
    except _DAMAGE as error:
        raise ImportRefusedError(
            _("The file is damaged, has a password or is no spreadsheet (%(cause)s).")
            % {"cause": error}
        ) from error


def _rows(sheet: CalamineSheet) -> list[list[str]]:
    # An xls file cannot be checked before it is read, but its format ends at 65,536 × 256 cells.
    last_row, last_column = sheet.end or (0, 0)
    check_area(last_row + 1, last_column + 1)
    rows = [[_text(cell) for cell in row] for row in paced(sheet.to_python(skip_empty_area=False))]
    # A cell that is merged downwards speaks for each of its rows.
    for (top, left), (bottom, _right) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        # Spreadsheets keep 15 digits; the rest is noise, as in 19.990000000000002.
        return NumberCell(f"{Decimal(f'{cell:.15g}'):f}")
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, str) and cell.startswith(FORMATTED):
        return NumberCell(cell[1:])
    return str(cell).replace("\r\n", "\n").replace("\0", "")
