"""Django is imported only inside fixtures, since the scanner's tests also run where there is none."""

import gc

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support.company")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# At its usual pace, the collector takes a tenth of the tests' time.
gc.set_threshold(50_000, 20, 20)


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker):
    """The owner makes the database. The tests then run in the restricted role, as the server does."""
    from django.test.utils import setup_databases, teardown_databases

    from tenants.isolation import as_database_owner

    with django_db_blocker.unblock(), as_database_owner():
        databases = setup_databases(verbosity=0, interactive=False, serialized_aliases=set())
    yield
    with django_db_blocker.unblock(), as_database_owner():
        teardown_databases(databases, verbosity=0)


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """Empty tables for real servers to copy, since making them takes longer than most tests."""
    from tests.end_to_end.conftest import deployed

    with deployed(tmp_path_factory.mktemp("migrated")) as deployment:
        deployment.run("django-admin", "migrate", umask=0o077)
        yield deployment


@pytest.fixture
def new_company(db, tmp_path_factory):
    from tests.support.company import Company

    return lambda slug: Company(slug, tmp_path_factory)


@pytest.fixture
def acme(new_company):
    return new_company("acme")


@pytest.fixture
def rival(new_company):
    return new_company("rival")
