from typing import Any

from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import connection

from console.operations.compatibility import refuse_newer_schema, schema_is_current
from rollups.organisations import upgrade_organisations
from tenants.isolation import as_database_owner


class Command(migrate.Command):
    help = "Updates the schema, as the database's owner, and then every organisation's built-in policies."

    def execute(self, *args: Any, **options: Any) -> Any:
        with as_database_owner():
            _wait_for_other_servers()
            refuse_newer_schema()
            output = super().execute(*args, **options)
            if not (options["plan"] or options["check_unapplied"]) and schema_is_current():
                call_command("createcachetable", verbosity=0)
                upgrade_organisations()
        return output


def _wait_for_other_servers() -> None:
    """Take the migration lock, since every web server migrates as it starts. It ends with the owner's connection."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(hashtext('fleetlens.migrate'))")
