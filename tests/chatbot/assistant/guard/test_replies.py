from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.guarded_shop import guard_for, labelled_replies, run

CASES = list(labelled_replies())


@pytest.mark.parametrize(("shop", "verdict", "reply", "customer"), CASES)
def test_true_replies_pass_and_false_ones_are_stopped(shop, verdict, reply, customer):
    for pieces in ([reply], reply):
        shown, stopped = run(guard_for(shop, customer), pieces)

        assert (stopped.kind if stopped else "pass") == verdict
        assert stopped or shown == reply


@given(st.sampled_from(CASES), st.sampled_from(CASES), st.sets(st.integers(0, 150)))
def test_the_outcome_is_the_same_for_every_chunking(first, second, cuts):
    shop, _, opening, customer = first
    reply, ends = opening + second[2], [0, *sorted(cuts), None]
    pieces = [reply[start:end] for start, end in pairwise(ends)]
    _, whole = run(guard_for(shop, customer), [reply])
    shown, split = run(guard_for(shop, customer), pieces)

    assert (split and vars(split)) == (whole and vars(whole))
    assert reply.startswith(shown) if split else shown == reply
