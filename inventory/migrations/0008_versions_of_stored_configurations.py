"""Stored configurations get the version that their facts have always held."""

from itertools import islice

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from inventory.versions import version_columns


def set_versions(apps: Apps, schema_editor: BaseDatabaseSchemaEditor | None) -> None:
    Configuration = apps.get_model("inventory", "Configuration")
    versioned = Configuration.objects.filter(facts__has_key="version").exclude(facts__version="")
    ids = iter(list(versioned.values_list("pk", flat=True)))
    while batch := list(islice(ids, 500)):
        configurations = list(Configuration.objects.filter(pk__in=batch).select_related("tool"))
        for each in configurations:
            vars(each).update(version_columns(each.tool.kind, each.tool.identity, each.facts))
        Configuration.objects.bulk_update(configurations, ["version", "version_start", "version_end"])


class Migration(migrations.Migration):
    dependencies = [("inventory", "0007_configuration_versions")]

    operations = [migrations.RunPython(set_versions, migrations.RunPython.noop)]
