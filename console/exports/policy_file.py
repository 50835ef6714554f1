"""The organisation's policies as a YAML download, for the page and the API alike."""

from django.http import HttpResponse

from policies.editing import exported_policies
from policies.files import write_policy_file

MEDIA_TYPE = "application/yaml"


def policy_file_response() -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="policies.yaml"'}
    return HttpResponse(write_policy_file(exported_policies()), f"{MEDIA_TYPE}; charset=utf-8", headers=headers)
