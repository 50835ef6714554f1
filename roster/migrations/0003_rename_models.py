"""Renames two models. Their tables stay as they are."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("roster", "0002_previews_and_corrections")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("Row", "roster_row"),
                migrations.RenameModel("Row", "RosterRow"),
                migrations.AlterModelTable("Upload", "roster_upload"),
                migrations.RenameModel("Upload", "RosterUpload"),
            ]
        )
    ]
