"""Which cases a run gives each test."""

import pytest

from fencepost import records
from fencepost.running.request import Request

PAIRWISE = records.TestInfo("rma/a/b", "12.3", False, 1, {"standard": 100}, pairwise=True)


def request_on(*np):
    return Request(np, "standard", seed=1, timeout=10)


def test_a_pairwise_test_has_fewer_cases_beyond_two_ranks():
    request = request_on(1, 2, 3, 4)
    assert [len(request.cases_of(PAIRWISE, np)) for np in request.np] == [100, 100, 13, 13]


def test_without_two_ranks_it_has_them_all_and_expectations_of_its_own():
    assert len(request_on(4).cases_of(PAIRWISE, 4)) == 100
    assert request_on(4).selection != request_on(2, 4).selection


@pytest.mark.parametrize(
    ("asked", "run"), [((1, 2, 3, 4, 8), [1, 2, 3]), ((8, 2, 5), [2, 5]), ((16,), [16])]
)
def test_a_test_runs_once_on_enough_ranks(asked, run):
    test = records.TestInfo("coll/a/b", "6.4", False, 1, {"standard": 100}, enough_ranks=3)
    assert [np for np in asked if request_on(*asked).runs_on(test, np)] == run


@pytest.mark.parametrize(
    ("profile", "asked", "options", "cases"),
    [
        ("standard", (1, 2, 3, 4, 5), {}, [101, 101, 51, 51, 101]),
        ("standard", (2, 4), {}, [101, 101]),
        ("standard", (3, 4), {}, [101, 101]),
        ("standard", (2, 3, 4), {"enough_ranks": 3}, [101, 101, 0]),
        ("nightly", (2, 3, 4), {}, [101, 101, 101]),
    ],
)
def test_three_and_four_ranks_have_half_each_beside_two(profile, asked, options, cases):
    test = records.TestInfo("coll/a/b", "6.4", False, 1, {profile: 101}, **options)
    request = Request(asked, profile, seed=1, timeout=10)
    assert [len(request.cases_of(test, np)) for np in asked] == cases


def test_a_test_that_needs_three_ranks_is_not_halved():
    test = records.TestInfo("coll/a/b", "6.4", False, 3, {"standard": 100})
    assert len(request_on(2, 3, 4).cases_of(test, 3)) == 100


def test_halves_have_expectations_of_their_own():
    assert request_on(2, 3, 4).selection != request_on(2, 4).selection
