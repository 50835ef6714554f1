from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from roster.normalise import serial_key


def copy_corrections(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Owners and groups that were corrected by hand since a row was imported used to stay on the laptop alone."""
    rows = apps.get_model("roster", "Row").objects.filter(is_listed=True)
    laptops = apps.get_model("inventory", "Laptop").objects.select_related("group")
    events = apps.get_model("tenants", "AuditEvent").objects.filter(action__in=["laptop.owner_changed", "laptop.moved"])
    for event in events.order_by("pk"):
        if (laptop := laptops.filter(pk=event.details["laptop"]).first()) is None:
            continue
        own = rows.filter(organisation=laptop.organisation_id)
        naming = own.filter(laptop=laptop)
        if not naming.exists() and (serial := serial_key(laptop.serial_number)):
            naming = own.filter(serial_key=serial)
            naming = naming.filter(laptop=None) if laptop.retired_at else naming
        naming = naming.filter(upload__applied_at__lt=event.at)
        if event.action == "laptop.owner_changed":
            naming.update(owner_name=laptop.owner_name, owner_email=laptop.owner_email)
        else:
            name, key = (laptop.group.name, laptop.group.key) if laptop.group else ("", "")
            naming.update(group_name=name, group_key=key)
            naming.filter(laptop=laptop).update(group_waits_since=None)


class Migration(migrations.Migration):
    dependencies = [("roster", "0001_initial")]

    operations = [
        migrations.AddField("row", "as_read", models.JSONField(null=True)),
        migrations.AddField("upload", "digest", models.CharField(blank=True, max_length=64)),
        migrations.RunPython(copy_corrections, migrations.RunPython.noop),
    ]
