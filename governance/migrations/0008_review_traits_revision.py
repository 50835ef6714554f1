"""Stored reviews are marked, so that the upgrade extends them to the versions, tool lists and content now there."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("governance", "0007_versions_and_paths")]

    operations = [
        migrations.AddField("review", "traits_revision", models.PositiveSmallIntegerField(default=1)),
        migrations.AlterField("review", "traits_revision", models.PositiveSmallIntegerField(default=2)),
    ]
