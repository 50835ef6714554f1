from console.settings import environment
from console.settings.base import DATA_FOLDER

#: `redis://host/0`. With it, `fleetlens serve` starts no worker, so run Celery's worker and beat.
REDIS_URL = environment.url("REDIS_URL", r"(rediss?|redis\+socket)://.+", "redis://host:6379/0")
CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 5, "max_retries": 0}
CELERY_TASK_ALWAYS_EAGER = not REDIS_URL
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_TIME_LIMIT = 300
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
# Seconds between runs. The embedded worker keeps the same schedule, but sweeps between all others.
PERIODIC_TASKS = {
    "rollups.sweep": 10,
    "alerts.sweep": 5,
    "campaigns.sweep": 10,
    "trends.sweep": 60,
    "roster.sweep": 10,
    "retention.sweep": 60,
    "operations.analyse": 30,
}
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
    for task, seconds in PERIODIC_TASKS.items()
}
CELERY_BEAT_SCHEDULE_FILENAME = str(DATA_FOLDER / "beat-schedule")
