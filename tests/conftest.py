"""Django is imported only inside fixtures, since the scanner's tests also run where there is none."""

import gc
from contextlib import ExitStack

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support.company")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# At its usual pace, the collector takes a tenth of the tests' time.
gc.set_threshold(50_000, 20, 20)


def pytest_itemcollected(item):
    """Mark the tests that are worth running on PostgreSQL as well."""
    if item.get_closest_marker("django_db") or {"migrated", "fleetlens", "services"}.intersection(item.fixturenames):
        item.add_marker("database")


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """A deployment with empty tables for others to copy, since making them takes longer than most tests."""
    from tests.end_to_end.deployment import deployed
    from tests.support.databases import migrate

    with deployed(tmp_path_factory.mktemp("migrated")) as deployment:
        migrate(deployment)
        yield deployment


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker, migrated):
    from tests.support.databases import in_process_copy_of

    with ExitStack() as stack:
        with django_db_blocker.unblock():
            stack.enter_context(in_process_copy_of(migrated))
        yield
        with django_db_blocker.unblock():
            stack.close()


@pytest.fixture
def acme(db, tmp_path_factory):
    from tests.support.company import Company

    return Company("acme", tmp_path_factory)


@pytest.fixture
def rival(db, tmp_path_factory):
    from tests.support.company import Company

    return Company("rival", tmp_path_factory)
