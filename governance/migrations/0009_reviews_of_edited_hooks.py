from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("governance", "0008_review_traits_revision")]

    operations = [migrations.AddField("review", "is_of_edit", models.BooleanField(default=False))]
