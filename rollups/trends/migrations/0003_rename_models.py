"""Renames three models. Their tables stay as they are."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("trends", "0002_mark_deleted_laptops")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("Comparison", "trends_comparison"),
                migrations.RenameModel("Comparison", "PeriodComparison"),
                migrations.AlterModelTable("TrendMark", "trends_trendmark"),
                migrations.RenameModel("TrendMark", "TrendAnnotation"),
                migrations.AlterModelTable("Recording", "trends_recording"),
                migrations.RenameModel("Recording", "TrendCursor"),
            ]
        )
    ]
