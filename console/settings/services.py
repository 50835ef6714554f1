"""What the server connects and writes to: the database, its cache, email, outbound requests, metrics and logs."""

from typing import Any
from urllib.parse import unquote, urlsplit

import environ

from console.settings import environment
from console.settings.base import DATA_FOLDER, SECRET_KEY
from console.settings.jobs import OSV_URLS, REDIS_URL

#: `postgresql://user:password@host/name`, to use PostgreSQL in place of SQLite.
DATABASE_URL = environment.url("DATABASE_URL", r"postgres(ql)?://.*", "postgresql://user:password@host/name")
#: The restricted PostgreSQL role. Give each installation in one cluster its own. Default: `fleetlens_app`.
DATABASE_ROLE = environment.text("FLEETLENS_DATABASE_ROLE", r"[a-z_][a-z0-9_]*", "a lower-case name", "fleetlens_app")
WEB_THREADS = 4

EMBEDDED_DATABASE: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_FOLDER / "fleetlens.sqlite3",
    "OPTIONS": {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        # A transaction that reads and then writes would otherwise fail at once when another writes.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    },
    # Only a new connection reads the latest statistics.
    "CONN_MAX_AGE": 30,
}

_database = dict(EMBEDDED_DATABASE)
if DATABASE_URL:
    _database = environ.Env.db_url_config(DATABASE_URL) | {"CONN_HEALTH_CHECKS": True}
    _database["OPTIONS"] = _database.get("OPTIONS", {}) | {
        "options": f"-c role={DATABASE_ROLE}",
        "pool": {"min_size": 1, "max_size": WEB_THREADS, "timeout": 10},
    }
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Chiefly for sign-in's rate limits. In the database, because every web server shares it and nobody signs in
# without it anyway: in Redis, an outage would either stop sign-in or lift its limits.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "django_cache",
        # Past this, live entries are dropped too. The usual 300 would let a few hundred attempts wipe the limits.
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}


#: The mail server, as `smtp+tls://user:password@host:587`, `smtp+ssl://` or `smtp://`. Without it, no email is sent.
EMAIL_URL = environment.url("FLEETLENS_EMAIL_URL", r"smtp(\+tls|\+ssl)?://.+", "smtp+tls://user:password@host:587")
if EMAIL_URL:
    _mail = environ.Env.email_url_config(EMAIL_URL)
    EMAIL_HOST, EMAIL_PORT = _mail["EMAIL_HOST"], _mail["EMAIL_PORT"]
    EMAIL_HOST_USER, EMAIL_HOST_PASSWORD = _mail["EMAIL_HOST_USER"] or "", _mail["EMAIL_HOST_PASSWORD"] or ""
    EMAIL_USE_TLS, EMAIL_USE_SSL = _mail.get("EMAIL_USE_TLS", False), _mail.get("EMAIL_USE_SSL", False)
EMAIL_TIMEOUT = 10
#: The sender of email. Default: `fleetlens@localhost`.
DEFAULT_FROM_EMAIL = environment.text("FLEETLENS_EMAIL_FROM", ".+@.+", "an email address", "fleetlens@localhost")

#: Private networks that webhooks, identity providers and OSV mirrors may be in, such as `10.1.0.0/16, 127.0.0.1`.
#: Default: none.
ALLOWED_NETWORKS = environment.networks("FLEETLENS_ALLOWED_NETWORKS")


#: A token of 32 characters or more. It switches on `/metrics`, for whoever sends it as a bearer token.
METRICS_TOKEN = environment.text("FLEETLENS_METRICS_TOKEN", "[!-~]{32,}", "32 ASCII characters or more, with no space")
#: `text` or `json`. Default: `text`.
LOG_FORMAT = environment.text("FLEETLENS_LOG_FORMAT", "text|json", "text or json", "text")
#: `error`, `warning`, or `info`, which adds a line for each request and task. Default: `warning`.
_level = environment.text("FLEETLENS_LOG_LEVEL", "(?i)info|warning|error", "info, warning or error", "warning").upper()

_passwords = [unquote(urlsplit(url).password or "") for url in (DATABASE_URL, REDIS_URL, EMAIL_URL, *OSV_URLS)]
# Hiding a short password wherever it occurs would garble ordinary words. Inside a URL it is hidden all the same.
_own_secrets = [secret for secret in (SECRET_KEY, METRICS_TOKEN, *_passwords) if len(secret) >= 12]
_formatter = {"text": "RedactingTextFormatter", "json": "RedactingJsonFormatter"}[LOG_FORMAT]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"lines": {"()": f"console.operations.logs.{_formatter}", "own_secrets": _own_secrets}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
    "root": {"handlers": ["stderr"], "level": _level},
    "loggers": {
        "django": {"level": _level},
        "django.request": {"level": "ERROR"},
        "gunicorn.http.wsgi": {"level": "ERROR"},  # it warns of every HEAD request, whose body Django leaves to it
    },
}
CELERY_IMPORTS = ["console.operations.monitoring", "console.operations.tasks", "policies.tasks"]
