import os
import sys

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "console.settings")

# Celery puts the current folder first on the path, where another version's checkout would stand in for our packages.
_path = sys.path.copy()
app = Celery("fleetlens")
sys.path[:] = _path
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks(["alerts", "campaigns", "console.operations.retention", "rollups", "rollups.trends", "roster"])
# Celery's current app belongs to one thread; the web server's other threads fall back on the default.
app.set_default()
