"""A Chinese address: a stretch with no everyday word in it, cut after its last number or building."""

import re
from collections.abc import Iterator

from contextmode.core.extraction import vocabulary
from contextmode.core.extraction.message import Candidate, Message

MAX_LENGTH = 100

_ZH = {
    name: vocabulary.patterns("address", name)["zh"]
    for name in (
        "break",
        "unbroken",
        "preamble",
        "region_start",
        "division",
        "road",
        "estate",
        "numbered",
        "ending",
    )
}
_BREAK = re.compile(f"(?P<place>{_ZH['unbroken'].pattern})|{_ZH['break'].pattern}", re.ASCII)


def addresses(message: Message) -> Iterator[Candidate]:
    for start, end in _stretches(message.lower):
        endings = list(_ZH["ending"].finditer(message.lower, start, end + 2))
        endings = [ending for ending in endings if ending.end() <= end]
        if not endings:
            continue
        end = endings[-1].end()
        start += _lead_length(message.lower[start:end])
        if evidence := _evidence(message.lower[start:end]):
            yield Candidate(message.text[start:end], start, end, bare=evidence < 2)


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    breaks = [match.span() for match in _BREAK.finditer(text) if not match["place"]]
    start = 0
    for end, following in [*breaks, (len(text), len(text))]:
        if 4 <= end - start <= MAX_LENGTH:
            yield start, end
        start = following


def _lead_length(text: str) -> int:
    """What comes before the address proper, such as a name ahead of the province."""
    region = _ZH["region_start"].search(text)
    if region and not any(
        _ZH[part].search(text, 1, region.start()) for part in ("division", "road", "numbered")
    ):
        return region.start()
    preamble = _ZH["preamble"].match(text)
    return preamble.end() if preamble else 0


def _evidence(text: str) -> int:
    """2 for what can only be an address, 1 for what is one if the customer says so, else 0."""
    numbers = [number for number in _ZH["numbered"].finditer(text, 2)]
    door = next((number for number in numbers if re.search(r"\d|[栋幢号]|单元", number[0])), None)
    head = door.start() if door else len(text)
    road, estate, division = (
        _ZH[part].search(text, 1, head) for part in ("road", "estate", "division")
    )
    if not door:
        numbered = text[-1].isdigit() and bool(road or estate)
        return int(numbered) + int(bool(division and (estate or numbered)))
    if head >= 3 and (road or (estate and (division or len(numbers) > 1 or "号" in door[0]))):
        return 2
    if division and len(_ZH["division"].findall(text, 1, head)) + len(numbers) > 2:
        return 2
    return int(bool(estate or division or len(numbers) > 1 or head >= 4))
