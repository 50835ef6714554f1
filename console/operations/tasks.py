"""Periodic upkeep of the database."""

from celery import shared_task
from django.db import connection

_ROWS_SAMPLED = 2000


@shared_task(name="operations.analyse")
def analyse() -> None:
    """Refresh SQLite's statistics. Without them it takes an organisation for a few rows, and scans it in loops."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA analysis_limit={_ROWS_SAMPLED}")
            cursor.execute("ANALYZE")
