import django.db.models.deletion
from django.db import migrations, models

import tenants.context
import tenants.isolation


class Migration(migrations.Migration):
    dependencies = [
        ("inventory", "0009_lists_and_credentials"),
        ("tenants", "0006_keys_of_stored_organisations"),
    ]

    operations = [
        migrations.CreateModel(
            name="CopyChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("client", models.TextField()),
                ("at", models.DateTimeField()),
                (
                    "after",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="inventory.cachedtools"
                    ),
                ),
                (
                    "before",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="inventory.cachedtools"
                    ),
                ),
                (
                    "laptop",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="copy_changes", to="inventory.laptop"
                    ),
                ),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="copy_changes", to="inventory.tool"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        tenants.isolation.IsolateTenantRows("CopyChange"),
    ]
