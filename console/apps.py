from importlib import import_module

from django.apps import AppConfig
from django.urls import register_converter
from django.urls.converters import StringConverter

from console.web.lookups import register_id_lookups


class PolicyIdConverter(StringConverter):
    regex = r"[a-z0-9._-]+"


class ConsoleConfig(AppConfig):
    name = "console"

    def ready(self) -> None:
        register_converter(PolicyIdConverter, "policy_id")
        register_id_lookups()
        # Not in the package's __init__, where `fleetlens check` would pay for it too.
        import_module("console.celery")
