"""Which language a text is in, and finding cue words in either."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

Language = Literal["en", "zh"]

HAN = "\u3400-\u4dbf\u4e00-\u9fff"
_HAN_CHARACTER = re.compile(f"[{HAN}]")
# Model numbers, addresses on the web and capitalised names say nothing about the language.
_ENGLISH_WORD = re.compile(r"(?<![\w@./-])(?:[a-z]{2,}|I)(?![\w@/-]|\.\w)", re.ASCII)
_ENGLISH_GREETING = re.compile(r"\W*(?:hi|hello|hey|thanks|thank you)\W*", re.IGNORECASE)


def detect_language(text: str, default: Language = "en") -> Language:
    """The language of `text`, or `default` where it gives no sign, as a bare number does."""
    han, words = len(_HAN_CHARACTER.findall(text)), len(_ENGLISH_WORD.findall(text))
    if han:
        return "en" if words >= 2 and words * 3 > han else "zh"
    return "en" if words >= 2 or _ENGLISH_GREETING.fullmatch(text) else default


def fold(text: str) -> str:
    """`text` for comparing: half-width, in lower case, with straight apostrophes."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def mentions(text: str, cues: Iterable[str]) -> bool:
    """Whether `text` holds a cue: an English one as a word or its inflection, Chinese anywhere."""
    return _cue_pattern(tuple(cues)).search(fold(text)) is not None


@lru_cache(maxsize=512)
def _cue_pattern(cues: tuple[str, ...]) -> re.Pattern[str]:
    folded = [fold(cue).strip() for cue in cues if cue.strip()]
    english = "|".join(re.escape(cue) for cue in folded if cue.isascii())
    choices = [re.escape(cue) for cue in folded if not cue.isascii()]
    if english:
        choices.append(f"(?<![a-z])(?:{english})(?:s|es|d|ed|ing)?(?![a-z])")
    return re.compile("|".join(choices) or "(?!)")
