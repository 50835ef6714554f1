"""Renames a model. Its table stays as it is."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("rollups", "0002_index_labels_and_packages")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("LaptopShare", "rollups_laptopshare"),
                migrations.RenameModel("LaptopShare", "LaptopContribution"),
            ]
        )
    ]
