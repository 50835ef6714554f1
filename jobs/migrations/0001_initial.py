"""Takes over the table that inventory's first migration made, with its rows and its row-level security."""

import django.utils.timezone
from django.db import migrations, models

import tenants.context

STAGES = ["Condition", "Configuration", "Rescore", "Laptop", "Company", "Reach", "Review"]


class Migration(migrations.Migration):
    dependencies = [("inventory", "0002_upgrades")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Job",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("stage", models.PositiveSmallIntegerField(choices=list(enumerate(STAGES)))),
                        ("subject_id", models.BigIntegerField()),
                        ("since", models.DateTimeField()),
                        ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("attempts", models.PositiveSmallIntegerField(default=0)),
                        (
                            "organisation",
                            models.ForeignKey(
                                default=tenants.context.current_organisation_id,
                                editable=False,
                                on_delete=models.CASCADE,
                                related_name="+",
                                to="tenants.organisation",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "inventory_mark",
                        "indexes": [
                            models.Index(fields=["organisation", "stage", "subject_id"], name="mark_subject"),
                            models.Index(fields=["organisation", "stage", "id"], name="mark_oldest_first"),
                        ],
                    },
                )
            ]
        )
    ]
