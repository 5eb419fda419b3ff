import weakref

import pytest

from evalcore.study.notes import InputError
from evalcore.ui.store import Bounds, Store
from tests.helpers import upload

LABELS = "id,gold,pred\n1,a,a\n2,b,a\n3,b,b\n"


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def store_with(**bounds):
    return Store(Bounds(**{"expiry": 100, "rest": 10} | bounds), clock=Clock())


def test_each_token_has_its_own_workspace():
    store = store_with()
    store.workspace_of("a").put(upload("a.csv", LABELS))
    assert store.workspace_of("b").study() is None
    assert len(store.workspace_of("a").study().items) == 3


def test_work_expires_after_the_last_visit_and_its_memory_returns():
    store = store_with()
    held_by_an_open_tab = store.workspace_of("a")
    held_by_an_open_tab.put(upload("a.csv", LABELS))
    held_by_an_open_tab.study()
    study, blob = (
        weakref.ref(held_by_an_open_tab.outcome().study),
        weakref.ref(held_by_an_open_tab.recipe.uploads[0].blob),
    )
    store.workspace_of("b").put(upload("b.csv", LABELS))
    store.clock.now = 95
    store.workspace_of("b")
    store.clock.now = 100
    store.sweep()
    assert (study(), blob(), len(store)) == (None, None, 1)
    assert not store.workspace_of("a").recipe.uploads
    assert store.workspace_of("b").recipe.uploads


def test_a_visitor_who_is_away_keeps_files_and_choices_but_not_the_study():
    store = store_with()
    mine = store.workspace_of("a")
    mine.put(upload("a.csv", LABELS))
    mine.choose(decisions={"2": "a"}, seed=3)
    study, blob = weakref.ref(mine.outcome().study), weakref.ref(mine.recipe.uploads[0].blob)
    store.clock.now = 10
    store.sweep()
    assert (study(), blob()) == (None, None)
    again = store.workspace_of("a").study()
    assert (len(again.items), mine.choices.decisions, mine.unsaved()) == (3, (("2", ("a",)),), 1)


def test_room_counts_shared_bytes_once():
    store, shared = store_with(most_bytes=100), upload("a.csv", b"x" * 30)
    store.workspace_of("a").put(shared)
    store.workspace_of("b").put(shared)
    store.workspace_of("b").waiting = (upload("b.csv", b"y" * 20),)
    assert store.room() == 50


def test_passers_by_do_not_push_out_work():
    store = store_with(most_visitors=3)
    store.workspace_of("a").put(upload("a.csv", LABELS))
    for number in range(10):
        store.workspace_of(str(number))
    assert len(store) == 3
    assert store.workspace_of("a").recipe.uploads


def test_bounds_from_the_environment(monkeypatch):
    monkeypatch.setenv("EVALCORE_EXPIRY_HOURS", "0.5")
    monkeypatch.setenv("EVALCORE_STORE_MB", "3")
    assert Bounds.from_environment() == Bounds(expiry=1800, most_bytes=3 * 2**20)
    monkeypatch.setenv("EVALCORE_STORE_MB", "lots")
    with pytest.raises(InputError, match="EVALCORE_STORE_MB cannot be 'lots'"):
        Bounds.from_environment()
