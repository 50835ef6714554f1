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
#: Addresses of OSV exports to refresh advisories from, with commas between. Each ends in `.zip`, `.json`, `.tar.gz` or
#: `.tgz`. Default: none, and nothing is fetched.
OSV_URLS = environment.urls(
    "FLEETLENS_OSV_URLS",
    r"(?a)https?://[^/?#]+/[^?#]*[^/?#.]\.(zip|json|tar\.gz|tgz)(\?.*)?",
    "https://osv.example.com/npm/all.zip, each naming a .zip, .json, .tar.gz or .tgz file",
)
#: Hours between refreshes of advisories. Default: 6.
OSV_REFRESH_HOURS = int(environment.text("FLEETLENS_OSV_HOURS", "[1-9][0-9]{0,3}", "a number from 1 to 9999", "6"))
# These can take minutes, so the embedded worker runs each beside the others.
LONG_TASKS = {"advisories.refresh": 10} if OSV_URLS else {}
# Seconds between runs. The embedded worker keeps the same schedule, but sweeps between all others.
PERIODIC_TASKS = {
    "rollups.sweep": 10,
    "alerts.sweep": 5,
    "campaigns.sweep": 10,
    "trends.sweep": 60,
    "roster.sweep": 10,
    "retention.sweep": 60,
    "operations.analyse": 30,
    **LONG_TASKS,
}
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": seconds}}
    for task, seconds in PERIODIC_TASKS.items()
}
CELERY_BEAT_SCHEDULE_FILENAME = str(DATA_FOLDER / "beat-schedule")
