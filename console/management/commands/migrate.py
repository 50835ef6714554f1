from typing import Any

from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from rollups.organisations import upgrade_organisations
from tenants.isolation import as_database_owner


class Command(migrate.Command):
    help = "Updates the schema, as the database's owner, and then every organisation's built-in policies."

    def execute(self, *args: Any, **options: Any) -> Any:
        with as_database_owner():
            output = super().execute(*args, **options)
            if not (options["plan"] or options["check_unapplied"]) and _schema_is_current():
                upgrade_organisations()
        return output


def _schema_is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())
