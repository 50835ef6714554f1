from datetime import UTC

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Count
from django.db.models.functions import TruncDate

KINDS = [
    ("enrolments", "Enrolments"),
    ("retirements", "Retired or deleted"),
    ("policy_edits", "Policy edits"),
    ("exceptions", "Exceptions"),
]


def mark_past_deletions(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Deleting a laptop retires it first, so the audit log has each, on its day."""
    retired = apps.get_model("tenants", "AuditEvent").objects.filter(action="laptop.retired")
    by_day = retired.values_list("organisation", TruncDate("at", tzinfo=UTC)).annotate(Count("pk")).order_by()
    marks = apps.get_model("trends", "TrendMark").objects
    for organisation, day, count in by_day:
        marks.update_or_create(organisation_id=organisation, day=day, kind="retirements", defaults={"count": count})


class Migration(migrations.Migration):
    dependencies = [("trends", "0001_initial")]

    operations = [
        migrations.AlterField("trendmark", "kind", models.CharField(choices=KINDS, max_length=20)),
        migrations.RunPython(mark_past_deletions, migrations.RunPython.noop),
    ]
