"""TEMPORARY"""


def history():  # type: ignore  # TEMPORARY
    from governance.models import Decision

    return Decision.objects.history()
