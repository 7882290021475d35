"""Looks for the cheapest settings of a profile that keep its recall."""

from collections.abc import Callable, Iterator
from copy import copy
from operator import ge

from chatbot.evaluation.results import Result
from chatbot.evaluation.scripts import ProbeKind
from contextmode.models import Profile
from contextmode.models.profiles import MIN_PROMPT_TOKENS

# The share of facts that may be lost for the saving.
TOLERANCE = 0.01
# The test asks no follow-ups such as "and in blue?", so it would be glad of no window at all.
WINDOWS = (2, 4, 6, 10)
FOLDED_AT_ONCE = (3, 6, 10, 16)
BUDGETS = (1500, 2500, 4000)


def tune(start: Profile, run: Callable[[Profile], Result]) -> tuple[list[Result], Result]:
    """Every result, the first being that of `start`, and the cheapest that keeps its recall.

    One setting is varied at a time, around the best so far, since each try is a whole test.
    """
    best, tried = start, {_settings(start): run(start)}
    needed = [share - TOLERANCE for share in _reached(tried[_settings(start)])]
    for vary in (_windows, _thresholds, _budgets):
        for candidate in list(vary(best)):
            if _settings(candidate) not in tried:
                result = tried[_settings(candidate)] = run(candidate)
                cheaper = result.tokens_a_turn < tried[_settings(best)].tokens_a_turn
                if cheaper and all(map(ge, _reached(result), needed)):
                    best = candidate
    return list(tried.values()), tried[_settings(best)]


def _reached(result: Result) -> list[float]:
    return [score.reached or 0 for score in (result.overall, result.by_kind[ProbeKind.DEPENDED_ON])]


def _windows(profile: Profile) -> Iterator[Profile]:
    at_once = max(profile.fold_after_turns - profile.window_turns, 1)
    for window in WINDOWS:
        yield _with(profile, window, window + at_once, profile.budget)


def _thresholds(profile: Profile) -> Iterator[Profile]:
    for at_once in FOLDED_AT_ONCE if profile.to_core().layers.summary else ():
        yield _with(profile, profile.window_turns, profile.window_turns + at_once, profile.budget)


def _budgets(profile: Profile) -> Iterator[Profile]:
    for budget in BUDGETS:
        if profile.reply_reserve + MIN_PROMPT_TOKENS <= budget < profile.budget:
            yield _with(profile, profile.window_turns, profile.fold_after_turns, budget)


def _with(profile: Profile, window: int, fold_after: int, budget: int) -> Profile:
    varied = copy(profile)
    varied.name = f"{profile.mode}-w{window}-s{fold_after}-b{budget}"
    varied.window_turns, varied.fold_after_turns, varied.budget = window, fold_after, budget
    return varied


def _settings(profile: Profile) -> tuple[int, int, int]:
    return profile.window_turns, profile.fold_after_turns, profile.budget
