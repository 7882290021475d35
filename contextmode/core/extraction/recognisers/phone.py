"""Phone numbers: in E.164 where they are valid, else as typed."""

import re
from collections.abc import Iterator
from itertools import islice

import phonenumbers
from phonenumbers import PhoneNumberFormat

from contextmode.core.extraction.findings import Situation
from contextmode.core.extraction.message import Candidate, Message
from contextmode.core.extraction.recognisers.numbers import UNIT

DIGITS = range(7, 16)
# Checking a number is slow, and no customer lists more.
MAX_RUNS = 20

_GROUPS = re.compile(
    r"(?<![\w+#$¥€£/@])(?<!\w-)(?<!\d\.)"
    r"\(?(?:\+ ?)?\d{1,15}(?:(?:\)? ?[-. ] ?\(?|[()])\d{1,15}){0,12}"
    r"|(?<=[a-z])\d{10,11}(?!\d)",
    re.ASCII,
)
_PART = re.compile(r"\(?(?:\+ ?)?\d[\d().-]*(?<=\d)")
_NORTH_AMERICAN = re.compile(r"(?:1[-. ]?)?\(?\d{3}(?:\)[- ]?|[-. ])\d{3}[-. ]\d{4}")
_CHINESE_MOBILE = re.compile(r"1[3-9]\d[- ]?\d{4}[- ]?\d{4}")
_OTHER_NUMBER = re.compile(
    r"\d{4}([-.])\d\d?\1\d\d?|\d\d?([-.])\d\d?\2\d{4}|\d+\.\d\d?|\d{1,3}00-\d{1,3}00"
)
_GOES_ON = re.compile(r"[\w@]|-[a-z]", re.ASCII)


def recognise(message: Message, situation: Situation) -> Iterator[Candidate]:
    runs = (run for run in _GROUPS.finditer(message.lower) if len(run[0]) >= DIGITS[0])
    for run in islice(runs, MAX_RUNS):
        if message.after(_GOES_ON, run.end()) or _OTHER_NUMBER.fullmatch(run[0]):
            continue
        known = list(_known_numbers(message, run, situation.surroundings.countries))
        yield from known
        if not known and _may_be_phone(message, run):
            yield Candidate(run[0], *run.span(), bare=True)


def _known_numbers(
    message: Message, run: re.Match[str], countries: tuple[str, ...]
) -> Iterator[Candidate]:
    """Spaces part the groups of one number, and also one number from the next."""
    parts = [part.span() for part in _PART.finditer(message.lower, *run.span())]
    while parts:
        start = parts[0][0]
        for count in range(len(parts), 0, -1):
            end = parts[count - 1][1]
            typed = message.text[start:end]
            if _digit_count(typed) in DIGITS and (value := _known_form(typed, countries)):
                yield Candidate(value, start, end, bare=_follows_letter(message, start))
                break
        del parts[:count]


def _known_form(typed: str, countries: tuple[str, ...]) -> str | None:
    if _NORTH_AMERICAN.fullmatch(typed):
        # 1-305-555-0123 is a valid Chinese mobile too, but nobody in China writes one so.
        ordered = sorted(countries, key=lambda country: country not in ("US", "CA"))
        return _e164(typed, tuple(ordered)) or typed
    return _e164(typed, countries) or (typed if _CHINESE_MOBILE.fullmatch(typed) else None)


def _e164(typed: str, countries: tuple[str, ...]) -> str | None:
    digits = re.sub(r"\D", "", typed)
    for country in (None,) if "+" in typed else countries:
        try:
            number = phonenumbers.parse(typed, country)
        except phonenumbers.NumberParseException:
            continue
        if not phonenumbers.is_valid_number(number):
            continue
        national = re.sub(r"\D", "", phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL))
        # Without its leading 0, a Chinese landline would claim half of all American numbers.
        if len(digits) >= max(len(national), 8) or country is None:
            return phonenumbers.format_number(number, PhoneNumberFormat.E164)
    return None


def _may_be_phone(message: Message, run: re.Match[str]) -> bool:
    return _digit_count(run[0]) in DIGITS and not message.after(UNIT, run.end())


def _follows_letter(message: Message, start: int) -> bool:
    """As in "tel13800138000", and in a code."""
    return "a" <= message.lower[start - 1 : start] <= "z"


def _digit_count(text: str) -> int:
    return sum(map(str.isdigit, text))
