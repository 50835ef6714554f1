import os
import tempfile
from urllib.parse import urlsplit

_data_folder = tempfile.TemporaryDirectory(prefix="fleetlens-tests-")
os.environ["FLEETLENS_DATA"] = _data_folder.name
os.environ.pop("FLEETLENS_URL", None)
os.environ["FLEETLENS_RATE_FACTOR"] = "off"
if (_worker := os.environ.get("PYTEST_XDIST_WORKER")) and os.environ.get("REDIS_URL"):
    # Each worker has one of Redis's 16 numbers, or its servers would take another's messages.
    _url = urlsplit(os.environ["REDIS_URL"])
    _number = (int(_url.path[1:] or 0) + int(_worker.removeprefix("gw"))) % 16
    os.environ["REDIS_URL"] = _url._replace(path=f"/{_number}").geturl()

from console.settings import *  # noqa: E402, F403

# In this process tasks run eagerly, as in the embedded worker. The end-to-end tests use the real broker.
REDIS_URL = ""
CELERY_BROKER_URL = "memory://localhost"
CELERY_TASK_ALWAYS_EAGER = CELERY_TASK_EAGER_PROPAGATES = True

CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or every test client would index the static files anew
