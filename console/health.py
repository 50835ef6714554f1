from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from tenants.models import Organisation


@require_safe
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Organisation.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "the database is unreachable"}, status=503)
    return JsonResponse({"status": "ok"})
