"""Renames four models and their accessors on a laptop. No table changes."""

from django.db import migrations, models

RENAMED = {
    "Proof": "EnforcementResult",
    "Ruling": "EnforcementStatus",
    "RulingCount": "EnforcementCount",
    "LastOrders": "LastPoll",
}


class Migration(migrations.Migration):
    dependencies = [("governance", "0002_blocked_tools_stay_on")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                *(migrations.AlterModelTable(old, f"governance_{old.lower()}") for old in RENAMED),
                *(migrations.RenameModel(old, new) for old, new in RENAMED.items()),
                migrations.AlterField(
                    "EnforcementResult",
                    "laptop",
                    models.ForeignKey(
                        "inventory.laptop", models.CASCADE, related_name="enforcement_results", db_index=False
                    ),
                ),
                migrations.AlterField(
                    "EnforcementStatus",
                    "laptop",
                    models.ForeignKey("inventory.laptop", models.CASCADE, related_name="enforcement_statuses"),
                ),
                migrations.AlterField(
                    "LastPoll",
                    "laptop",
                    models.OneToOneField("inventory.laptop", models.CASCADE, related_name="last_poll"),
                ),
            ]
        )
    ]
