"""Phone numbers: in E.164 where they are valid, else as typed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import phonenumbers
from phonenumbers import PhoneNumberFormat

from contextmode.core.extraction.findings import Situation
from contextmode.core.extraction.message import Candidate, Message
from contextmode.core.extraction.recognisers.numbers import UNIT
from contextmode.core.languages import lexicon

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
# A delivery platform's relay number: a mobile's, a dash and four digits.
_DASHED_EXTENSION = re.compile(r"((?:\+?86 ?)?1[3-9]\d{9})-\d{3,4}")
_EXTENSION = lexicon.pattern("phone", "extension")
_GOES_ON = re.compile(r"[\w@]|-[a-z]", re.ASCII)


def recognise(message: Message, situation: Situation) -> Iterator[Candidate]:
    runs = (run for run in _GROUPS.finditer(message.lower) if len(run[0]) >= DIGITS[0])
    for run in islice(runs, MAX_RUNS):
        if dashed := _DASHED_EXTENSION.fullmatch(run[0]):
            run = _GROUPS.match(message.lower, run.start(), run.start() + dashed.end(1)) or run
        extension = message.after(_EXTENSION, run.end())
        if _OTHER_NUMBER.fullmatch(run[0]) or (
            message.after(_GOES_ON, run.end()) and not extension
        ):
            continue
        found = list(_known_numbers(message, run, situation.surroundings.countries))
        if not found and _may_be_phone(message, run):
            found = [Candidate(run[0], *run.span(), bare=True)]
        if found and extension and found[-1].end == run.end():
            found[-1] = _extended(found[-1], extension)
        yield from found


def _extended(number: Candidate, extension: re.Match[str]) -> Candidate:
    """E.164 has no extensions, so one follows it as libphonenumber writes it."""
    digits = re.sub(r"\D", "", extension[0])
    return replace(number, value=f"{number.value} ext. {digits}", end=extension.end())


def _known_numbers(
    message: Message, run: re.Match[str], countries: tuple[str, ...]
) -> Iterator[Candidate]:
    """The valid numbers in a run of digits, where a space may also separate two numbers."""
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
    """Whether a letter comes directly before the number, as in "tel13800138000"."""
    return "a" <= message.lower[start - 1 : start] <= "z"


def _digit_count(text: str) -> int:
    return sum(map(str.isdigit, text))
