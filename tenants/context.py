"""The one way into a tenant, for requests, tasks and commands alike."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction
from django_scopes import ScopeError, get_scope, scope

TENANT_SETTING = "fleetlens.organisation"


@contextmanager
def tenant(organisation_id: int) -> Iterator[None]:
    """Open one organisation's rows to the ORM and, on PostgreSQL, to row-level security.

    On SQLite this opens no transaction, since one would take the write lock: whatever writes opens its own.
    """
    if "organisation" in get_scope():
        raise RuntimeError("Leave one tenant before entering another.")
    database_layer = _row_level_security(organisation_id) if connection.vendor == "postgresql" else nullcontext()
    with scope(organisation=organisation_id), database_layer:
        yield


def current_organisation_id() -> int:
    if "organisation" not in get_scope():
        raise ScopeError("This needs an organisation. Enter one with `tenant`.")
    return int(get_scope()["organisation"])


@contextmanager
def _row_level_security(organisation_id: int) -> Iterator[None]:
    outlived_by_transaction = connection.in_atomic_block
    with transaction.atomic():
        _set_for_transaction(str(organisation_id))
        yield
        if outlived_by_transaction and not connection.needs_rollback:
            _set_for_transaction("")


def _set_for_transaction(value: str) -> None:
    # Never for the session: that would follow the connection back into the pool.
    with connection.cursor() as cursor:
        cursor.execute("SELECT set_config(%s, %s, true)", [TENANT_SETTING, value])
