from collections.abc import Iterator
from itertools import islice

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F

from rollups.search_terms import words_in, words_of_packages

BATCH_SIZE = 2000


def add_words(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    ToolWord = apps.get_model("rollups", "ToolWord")
    rows = (
        ToolWord(organisation_id=organisation, tool_id=tool, word=word)
        for organisation, tool, words in _words(apps)
        for word in words
    )
    while batch := list(islice(rows, BATCH_SIZE)):
        ToolWord.objects.bulk_create(batch, ignore_conflicts=True)


def _words(apps: Apps) -> Iterator[tuple[int, int, set[str]]]:
    for model in ("Installation", "Change"):
        labelled = apps.get_model("inventory", model).objects.exclude(name=F("tool__name"))
        for organisation, tool, label in labelled.values_list("organisation", "tool", "name").distinct().iterator():
            yield organisation, tool, set(words_in(label))
    configurations = apps.get_model("inventory", "Configuration").objects
    rows = configurations.values_list("organisation", "tool", "tool__identity", "facts")
    for organisation, tool, identity, facts in rows.iterator():
        yield organisation, tool, words_of_packages(identity, facts)


class Migration(migrations.Migration):
    dependencies = [("inventory", "0001_initial"), ("rollups", "0001_initial")]

    operations = [migrations.RunPython(add_words, migrations.RunPython.noop)]
