import django.db.models.deletion
from django.db import migrations, models

import tenants.context
import tenants.isolation


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("inventory", "0001_initial"),
        ("tenants", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Comparison",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "period",
                    models.PositiveSmallIntegerField(
                        choices=[(7, "7 days"), (30, "30 days"), (90, "90 days"), (365, "365 days")]
                    ),
                ),
                ("since", models.DateField()),
                ("laptop_count", models.PositiveIntegerField(default=0)),
                ("score_before", models.DecimalField(decimal_places=1, max_digits=3, null=True)),
                ("score_after", models.DecimalField(decimal_places=1, max_digits=3, null=True)),
                ("improved", models.PositiveIntegerField(default=0)),
                ("worsened", models.PositiveIntegerField(default=0)),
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
                    models.UniqueConstraint(fields=("organisation", "period"), name="one_comparison_per_period")
                ],
            },
        ),
        migrations.CreateModel(
            name="Recording",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("fingerprint", models.TextField(blank=True)),
                ("position", models.BigIntegerField(blank=True, null=True)),
                ("scored_at", models.DateTimeField(blank=True, null=True)),
                ("computed_at", models.DateTimeField(blank=True, null=True)),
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
                "constraints": [models.UniqueConstraint(fields=("organisation",), name="one_recording_each")],
            },
        ),
        migrations.CreateModel(
            name="ScoreSpan",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("score", models.DecimalField(decimal_places=1, max_digits=3, null=True)),
                ("since", models.DateField()),
                ("until", models.DateField(blank=True, null=True)),
                (
                    "laptop",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="score_spans", to="inventory.laptop"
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
                "indexes": [models.Index(fields=["organisation", "until"], name="span_ended")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("until", None)),
                        fields=("organisation", "laptop"),
                        name="one_open_span_per_laptop",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ToolCount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                ("total", models.PositiveIntegerField()),
                ("governed", models.PositiveIntegerField()),
                ("risky", models.PositiveIntegerField()),
                ("risky_governed", models.PositiveIntegerField()),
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
                "constraints": [models.UniqueConstraint(fields=("organisation", "day"), name="one_tool_count_a_day")],
            },
        ),
        migrations.CreateModel(
            name="TrendMark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("day", models.DateField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("enrolments", "Enrolments"),
                            ("retirements", "Retirements"),
                            ("policy_edits", "Policy edits"),
                            ("exceptions", "Exceptions"),
                        ],
                        max_length=20,
                    ),
                ),
                ("count", models.PositiveIntegerField()),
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
                    models.UniqueConstraint(fields=("organisation", "day", "kind"), name="one_trend_mark_each")
                ],
            },
        ),
        tenants.isolation.IsolateTenantRows("ScoreSpan", "Comparison", "ToolCount", "TrendMark", "Recording"),
    ]
