"""Without statistics, SQLite takes an organisation for a few rows, and scans all of it in loops."""

from celery import shared_task
from django.db import connection

_ROWS_SAMPLED = 2000


@shared_task(name="operations.analyse")
def analyse() -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA analysis_limit={_ROWS_SAMPLED}")
            cursor.execute("ANALYZE")
