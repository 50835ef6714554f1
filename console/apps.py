from importlib import import_module

from django.apps import AppConfig


class ConsoleConfig(AppConfig):
    name = "console"

    def ready(self) -> None:
        # Not in the package's __init__, where `fleetlens check` would pay for it too.
        import_module("console.celery")
