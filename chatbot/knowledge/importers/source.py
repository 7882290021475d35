"""A file to import, with what the operator said about it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import charset_normalizer
from django.utils.translation import gettext as _

from chatbot.knowledge.importers.errors import RefusedError

MAX_BYTES = 100 * 2**20
# What Excel, WPS and Notepad write in Chinese and Western settings.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]

# Told how many rows of how many are done.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Options:
    # From a header to what its column holds.
    mapping: Mapping[str, str] = field(default_factory=dict)
    currency: str = ""
    encoding: str = ""
    sheet: str = ""
    decimal_mark: str = ""
    date_order: str = ""
    hide_missing: bool = False


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes
    options: Options = field(default_factory=Options)
    # What the operator should know about how the file was read.
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_size(len(self.data))

    def text(self) -> str:
        encodings = [self.options.encoding] if self.options.encoding else ENCODINGS
        matches = charset_normalizer.from_bytes(
            self.data, cp_isolation=encodings, threshold=1.0, preemptive_behaviour=False
        )
        # Other text is hardly ever valid UTF-8 by chance, while UTF-8 is often valid GB18030.
        match = min(matches, key=lambda m: m.encoding != "utf_8" or "\0" in str(m), default=None)
        if match is None:
            raise RefusedError(
                _("The file is not text in a known encoding. Save it as CSV UTF-8 or as xlsx.")
            )
        before, nul, _after = str(match).partition("\0")
        if nul:
            raise RefusedError(
                _("Line %(line)d holds a NUL character. Remove it, or save the file as xlsx.")
                % {"line": before.count("\n") + 1}
            )
        if not match.encoding.startswith("utf"):
            self.notes.append(_("The text was read as %(name)s.") % {"name": match.encoding})
        return str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def check_size(size: int) -> None:
    if not size:
        raise RefusedError(_("The file is empty."))
    if size > MAX_BYTES:
        raise RefusedError(
            _("The file is larger than %(limit)d MB. Split it into several.")
            % {"limit": MAX_BYTES // 2**20}
        )
