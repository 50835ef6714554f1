"""`/healthz`, which says whether this web server can read its database and write its data folder."""

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from tenants.limits import is_disk_full, require_free_space
from tenants.models import Organisation


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    fault = _fault()
    return JsonResponse({"status": fault or "ok"}, status=503 if fault else 200)


def _fault() -> str:
    try:
        if not settings.DATABASE_URL:
            require_free_space(settings.DATA_FOLDER)
        Organisation.objects.exists()
    except OSError as error:
        return "the disk is full" if is_disk_full(error) else "the data folder cannot be written"
    except DatabaseError:
        return "the database is unreachable"
    return ""
