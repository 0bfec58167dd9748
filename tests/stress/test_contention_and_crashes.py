"""The scenarios of `make stress`, with fewer failures."""

import pytest

from benchmarks.stress import contention, crashes
from benchmarks.stress.serial_model import compare_with_serial_model
from benchmarks.stress.services import Adk, Filrouge


def test_atomic_increments_each_return_their_own_number(any_url):
    tally = contention.increments(Filrouge(any_url), decorated=True)
    assert tally.errors == {}
    assert tally.stored("user:n") == 160
    assert tally.values("n") == list(range(1, 161))
    assert tally.conflicts == 0


def test_undecorated_increments_are_stored_or_visibly_refused(db_url):
    tally = contention.increments(Filrouge(db_url), decorated=False, turns=5)
    stored = tally.stored("user:n")
    assert tally.completed == 80
    assert tally.values("n") == list(range(1, stored + 1))
    assert tally.conflicts == tally.retry_errors == 80 - stored > 0


@pytest.mark.usefixtures("quiet_adk_sqlite")
def test_the_same_scenario_catches_adk_losing_increments(sqlite_url):
    tally = contention.increments(Adk(sqlite_url), decorated=False, turns=2)
    assert tally.stored("user:n") < len(tally.values("n"))


def test_100_buyers_buy_the_30_in_stock(db_url):
    tally = contention.last_items(Filrouge(db_url))
    assert tally.values("sold") == [False] * 70 + [True] * 30
    assert (tally.buyers_served, tally.stored("app:stock")) == (30, 0)


def test_overlapping_turns_all_complete_one_after_another(any_url):
    tally = contention.overlapping_turns(Filrouge(any_url))
    assert tally.errors == {}
    assert tally.completed == tally.whole_turns == tally.stored("user:n") == 16
    assert len(tally.sessions[0].events) == 16 * 4


def test_killed_workers_lose_and_repeat_nothing(db_url):
    audit = crashes.kills(Filrouge(db_url, lease_seconds=0.5), count=12)
    assert audit.is_sound, audit


@pytest.mark.parametrize("route", ["postgres_url", "pooled_url"])
def test_a_restart_under_load_loses_and_repeats_nothing(route, restart_postgres, request):
    target = Filrouge(request.getfixturevalue(route), lease_seconds=0.5)
    audit = crashes.restarts(target, restart_postgres, count=1)
    assert audit.is_sound, audit


def test_two_workers_behave_as_a_serial_model(db_url, request):
    restart = None if "sqlite" in db_url else request.getfixturevalue("restart_postgres")
    done = compare_with_serial_model(db_url, restart, runs=4, steps=15)
    assert done.total() >= 20
