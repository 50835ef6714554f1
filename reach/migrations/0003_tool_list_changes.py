import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import tenants.context
import tenants.isolation


class Migration(migrations.Migration):
    dependencies = [
        ("inventory", "0006_packs_of_stored_tools"),
        ("reach", "0002_dormant"),
        ("tenants", "0004_repository_owners"),
    ]

    operations = [
        migrations.AddField(
            model_name="toollist",
            name="stored_definitions",
            field=models.JSONField(default=dict),
        ),
        migrations.CreateModel(
            name="ToolListChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("before", models.JSONField()),
                ("after", models.JSONField()),
                ("author", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organisation",
                    models.ForeignKey(
                        default=tenants.context.current_organisation_id,
                        editable=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.organisation",
                    ),
                ),
                (
                    "tool",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tool_list_changes",
                        to="inventory.tool",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        tenants.isolation.IsolateTenantRows("ToolListChange"),
    ]
