"""The public address, the pages and the API."""

from urllib.parse import urlsplit

from csp.constants import NONE, SELF
from django.http.request import split_domain_port

import scanner
from console.settings import environment

#: The public address, such as `https://fleetlens.example.com`. Without it, only loopback host names are answered. With
#: `https`, plain HTTP is redirected, except for `/healthz` and `/metrics`.
PUBLIC_URL = environment.url("FLEETLENS_URL", r"https?://[\w.:\[\]-]+/?", "https://fleetlens.example.com").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    # Asked for beside the proxy, not through it.
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True


TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "console.ui.access.navigation",
            ],
            "builtins": [
                "console.templatetags.badges",
                "console.templatetags.guardrails",
                "console.templatetags.navigation",
                "console.templatetags.reviews",
                "console.templatetags.text",
                "console.templatetags.widgets",
                "django.contrib.humanize.templatetags.humanize",
            ],
        },
    }
]
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler", "console.web.limits.BoundedUpload"]
DATA_UPLOAD_MAX_NUMBER_FILES = 1
FILTERS_EMPTY_CHOICE_LABEL = "All"
CSRF_FAILURE_VIEW = "console.web.errors.csrf_failure"
STATIC_URL = "/static/"
# Served straight from the installed packages, so there is no step that collects them.
WHITENOISE_USE_FINDERS = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "script-src": [SELF],
        "style-src": [SELF],
        "img-src": [SELF, "data:"],
        "connect-src": [SELF],
        "form-action": [SELF],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}


#: Size of a request's body other than a report or a file, as sent and once decompressed.
DATA_UPLOAD_MAX_MEMORY_SIZE = 5 * 1024 * 1024
#: A whole number that multiplies the limits on request rates, or `off`. Default: 1.
_rate_factor = environment.text("FLEETLENS_RATE_FACTOR", "off|[1-9][0-9]{0,5}", "a whole number from 1, or off", "1")
RATE_FACTOR = None if _rate_factor == "off" else int(_rate_factor)
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["console.api.authentication.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["console.api.authentication.TokenPermission"],
    "DEFAULT_PARSER_CLASSES": ["console.api.bodies.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "console.api.pagination.UncountedPagination",
    "DEFAULT_SCHEMA_CLASS": "console.api.schema.SchemaWithErrors",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "console.api.errors.handle_exception",
    "UNICODE_JSON": False,  # an error may quote a lone surrogate, which only an escape can carry
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Fleetlens API",
    "DESCRIPTION": "Send `Authorization: Bearer TOKEN`. The token names the organisation.",
    "VERSION": scanner.__version__,
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["console.api.schema.add_report_types"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": STATIC_URL + "console/logo.svg",
}
