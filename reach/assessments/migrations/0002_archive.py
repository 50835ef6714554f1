from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assessments", "0001_initial"),
    ]

    operations = [
        migrations.AddField(model_name="assessment", name="archived_at", field=models.DateTimeField(null=True)),
    ]
