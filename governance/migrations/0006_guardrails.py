import django.db.models.deletion
from django.db import migrations, models

import tenants.context
import tenants.isolation


class Migration(migrations.Migration):
    dependencies = [
        ("governance", "0005_cover_own_agent_tools"),
        ("inventory", "0006_packs_of_stored_tools"),
        ("tenants", "0004_repository_owners"),
    ]

    operations = [
        migrations.CreateModel(
            name="Guardrail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=50)),
                (
                    "mode",
                    models.CharField(
                        choices=[("off", "Off"), ("observe", "Observe"), ("enforce", "Enforce")], max_length=10
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="tenants.group",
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
                "constraints": [
                    models.UniqueConstraint(fields=("organisation", "name", "group"), name="one_guardrail_per_group"),
                    models.UniqueConstraint(
                        condition=models.Q(("group", None)),
                        fields=("organisation", "name"),
                        name="one_guardrail_per_company",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="GuardrailResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("guardrail", models.CharField(max_length=50)),
                ("client", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("not_enforceable", "Not enforceable"),
                            ("overridden", "Overridden"),
                            ("pending", "Pending"),
                            ("enforced", "Enforced"),
                            ("removed", "Removed"),
                        ],
                        max_length=20,
                    ),
                ),
                ("detail", models.TextField()),
                ("is_worst", models.BooleanField()),
                (
                    "laptop",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="guardrail_results",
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
                "indexes": [models.Index(fields=["laptop", "guardrail"], name="guardrail_result_subject")],
            },
        ),
        tenants.isolation.IsolateTenantRows("Guardrail", "GuardrailResult"),
    ]
