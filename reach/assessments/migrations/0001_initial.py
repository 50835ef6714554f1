import django.db.models.deletion
from django.db import migrations, models

import tenants.context
import tenants.isolation


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("reach", "0001_initial"),
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Assessment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=200)),
                ("owner", models.CharField(max_length=200)),
                ("note", models.TextField(blank=True)),
                ("stored_answers", models.JSONField()),
                ("score", models.PositiveSmallIntegerField()),
                (
                    "level",
                    models.PositiveSmallIntegerField(choices=[(1, "low"), (2, "medium"), (3, "high"), (4, "critical")]),
                ),
                ("author", models.TextField()),
                ("saved_at", models.DateTimeField()),
                (
                    "agent",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="reach.agentreach"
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
                    "setup",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="reach.setup"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("revision", models.PositiveIntegerField()),
                ("name", models.CharField(max_length=200)),
                ("owner", models.CharField(max_length=200)),
                ("note", models.TextField(blank=True)),
                ("stored_answers", models.JSONField()),
                ("score", models.PositiveSmallIntegerField()),
                (
                    "level",
                    models.PositiveSmallIntegerField(choices=[(1, "low"), (2, "medium"), (3, "high"), (4, "critical")]),
                ),
                ("author", models.TextField()),
                ("saved_at", models.DateTimeField()),
                (
                    "assessment",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="assessments.assessment",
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
                "ordering": ["-revision"],
                "constraints": [
                    models.UniqueConstraint(fields=("assessment", "revision"), name="one_revision_per_number")
                ],
            },
        ),
        tenants.isolation.IsolateTenantRows("Assessment", "Revision"),
    ]
