"""Which events alert is declared with their types, so that a new alert needs no migration. No table changes."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("alerts", "0002_delivered_to")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.AlterField("alert", "kind", models.CharField(max_length=50))]
        )
    ]
