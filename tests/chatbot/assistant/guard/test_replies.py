from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.guarded_shop import guard_for, run


def read_cases(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            verdict, _, rest = line.partition(" ")
            reply, _, customer = rest.replace("\\n", "\n").partition(" <- ")
            yield verdict, reply, customer


CASES = list(read_cases(Path(__file__).with_name("replies.txt")))


@pytest.mark.parametrize(("verdict", "reply", "customer"), CASES)
def test_true_replies_pass_and_false_ones_are_stopped(verdict, reply, customer):
    for pieces in ([reply], reply):
        shown, stopped = run(guard_for(reply, customer), pieces)

        assert (stopped.kind if stopped else "pass") == verdict
        assert stopped or shown == reply


@given(st.sampled_from(CASES), st.sampled_from(CASES), st.sets(st.integers(0, 150)))
def test_the_outcome_is_the_same_for_every_chunking(first, second, cuts):
    reply, ends = first[1] + second[1], [0, *sorted(cuts), None]
    pieces = [reply[start:end] for start, end in pairwise(ends)]
    _, whole = run(guard_for(reply, first[2]), [reply])
    shown, split = run(guard_for(reply, first[2]), pieces)

    assert repr(split) == repr(whole)
    assert reply.startswith(shown) if split else shown == reply
