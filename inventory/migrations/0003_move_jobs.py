"""Gives the table of jobs to the jobs app, and leaves it as it is."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("inventory", "0002_upgrades"),
        ("jobs", "0001_initial"),
        ("governance", "0002_blocked_tools_stay_on"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.DeleteModel("Mark"),
            ]
        )
    ]
