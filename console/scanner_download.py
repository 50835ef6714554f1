"""The scanner as one file that any laptop with Python 3.9 can run, and the commands that fetch and run it."""

import io
import shlex
import zipfile
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import tomli
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

import scanner

FILE_NAME = "fleetlens-scan.pyz"


class EnrolmentCommands(NamedTuple):
    posix: str
    powershell: str


def enrolment_commands(url: str, token: str) -> EnrolmentCommands:
    # Python fetches it, since that is the one program that a laptop must have anyway.
    script = f"import urllib.request as r; r.urlretrieve('{url}/{FILE_NAME}', '{FILE_NAME}')"
    fetch = f'-c "{script}"'
    run = f"{FILE_NAME} --server {shlex.quote(url)} --enrol-token {token}"
    return EnrolmentCommands(f"python3 {fetch} && python3 {run}", f"py {fetch}; if ($?) {{ py {run} }}")


@require_safe
def download_scanner(request: HttpRequest) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{FILE_NAME}"'}
    return HttpResponse(_zipapp(), content_type="application/zip", headers=headers)


@cache
def _zipapp() -> bytes:
    members = {"__main__.py": Path(scanner.__path__[0], "__main__.py").read_bytes()}
    for package in (scanner, tomli):
        folder = Path(package.__path__[0])
        members |= {path.relative_to(folder.parent).as_posix(): path.read_bytes() for path in folder.rglob("*.py")}
    members |= {str(file): file.read_binary() for file in distribution("tomli").files or () if file.name == "LICENSE"}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(members.items()):
            # A bare ZipInfo has a fixed date, so every server of one version gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
