import os

import pytest

from tests.browser import harness


@pytest.fixture(scope="session")
def browser():
    if not harness.find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH; install it to run this test.")
    with harness.chromium() as started:
        yield started


@pytest.fixture(scope="session")
def address(browser):
    """As on a shared host that keeps work, so that no visitor meets the studies of another test."""
    with harness.serve(EVALCORE_KEEP_DAYS="1") as started:
        yield started


@pytest.fixture
def new_visitor(browser, address):
    """Makes visitors who share one server and nothing else."""
    made = []

    def make(**options):
        made.append(harness.Visitor(browser, address, **options))
        return made[-1]

    yield make
    for visitor in made:
        visitor.context.close()
