"""A new column's default is worked out once, so all stored organisations were given the same key."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from tenants.models import new_fingerprint_key


def give_each_its_own(apps: Apps, schema_editor: BaseDatabaseSchemaEditor | None) -> None:
    organisations = apps.get_model("tenants", "Organisation").objects.all()
    for pk in list(organisations.values_list("pk", flat=True)):
        organisations.filter(pk=pk).update(fingerprint_key=new_fingerprint_key())


class Migration(migrations.Migration):
    dependencies = [("tenants", "0005_fingerprint_key")]

    operations = [migrations.RunPython(give_each_its_own, migrations.RunPython.noop)]
