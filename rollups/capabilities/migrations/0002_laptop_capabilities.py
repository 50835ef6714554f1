import django.db.models.deletion
from django.db import migrations, models

import tenants.context
import tenants.isolation


class Migration(migrations.Migration):
    dependencies = [
        ("capabilities", "0001_initial"),
        ("inventory", "0009_lists_and_credentials"),
        ("tenants", "0006_keys_of_stored_organisations"),
    ]

    operations = [
        migrations.CreateModel(
            name="LaptopCapabilities",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_known", models.BooleanField()),
                (
                    "capabilities",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="capabilities.capabilityset"
                    ),
                ),
                (
                    "laptop",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="inventory.laptop",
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
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("laptop", "capabilities"), name="one_set_per_laptop")],
            },
        ),
        tenants.isolation.IsolateTenantRows("LaptopCapabilities"),
    ]
