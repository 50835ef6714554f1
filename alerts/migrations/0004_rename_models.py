"""Renames two models. Their tables stay as they are."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("alerts", "0003_alert_kinds_from_events")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("Feed", "alerts_feed"),
                migrations.RenameModel("Feed", "EventSequence"),
                migrations.AlterModelTable("KnownFact", "alerts_knownfact"),
                migrations.RenameModel("KnownFact", "DedupKey"),
            ]
        )
    ]
