"""Every error has one shape: {"error": {"code", "message", "fields"}}."""

from typing import Any

from django.core.exceptions import ValidationError as RefusedByDomain
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error
from rest_framework.settings import api_settings

from inventory.report_reader import InvalidReport
from policies.definitions import InvalidPolicy
from policies.files import InvalidPolicyFile
from scoring.assessment.answers import InvalidAnswers
from tenants.limits import TooLarge, TooMany
from tenants.tokens import TokenRefused


def error_body(code: str, message: str, fields: dict[str, list[str]] | None = None) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "fields": fields or {}}}


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    """Answer an error of DRF's or of the domain's. Return None for any other, which becomes a 500."""
    match error:
        case exceptions.ValidationError() | RefusedByDomain():
            return Response(_invalid(as_serializer_error(error)), status=400)
        case InvalidPolicy():
            return Response(_invalid({error.field: [error.message]}), status=400)
        case InvalidAnswers():
            return Response(_invalid({key: [fault] for key, fault in error.faults.items()}), status=400)
        case InvalidPolicyFile():
            return Response(error_body("invalid", str(error)), status=400)
        case InvalidReport():
            return Response(error_body("invalid_report", str(error)), status=400)
        case TooLarge():
            return Response(error_body("too_large", str(error)), status=413)
        case TooMany():
            headers = {"Retry-After": str(error.retry_after)}
            return Response(error_body("too_many", str(error)), status=429, headers=headers)
        case TokenRefused() | exceptions.NotAuthenticated() | exceptions.AuthenticationFailed():
            body = error_body("not_authenticated", str(error))
            return Response(body, status=401, headers={"WWW-Authenticate": "Bearer"})
        case Http404():
            return Response(error_body("not_found", "This organisation has nothing with that id."), status=404)
        case exceptions.APIException():
            return Response(error_body(str(error.get_codes()), str(error.detail)), status=error.status_code)
        case _:
            return None


def _invalid(errors: dict[str, Any]) -> dict[str, Any]:
    fields = {name: _messages(faults) for name, faults in errors.items()}
    general = fields.pop(api_settings.NON_FIELD_ERRORS_KEY, [])
    message = " ".join([*general, *(f"{name}: {' '.join(messages)}" for name, messages in fields.items())])
    return error_body("invalid", message, fields)


def _messages(faults: Any) -> list[str]:
    """Flatten one field's faults. Those of a list or an object come by index or name."""
    if isinstance(faults, dict):
        return [f"{key}: {message}" for key, inner in faults.items() for message in _messages(inner)]
    return [str(fault) for fault in faults]
