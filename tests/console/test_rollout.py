"""The scanner's file, and the scripts as text. tests/end_to_end/test_install.py runs them."""

import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints
from urllib.parse import unquote

import pytest

from console.rollout.install_scripts import install_scripts, uninstall_scripts
from console.rollout.zipapp import checksum, zipapp
from scanner.report import Report, sent_fields
from tests.support.network import company_authority

AWKWARD = "a'b\u2019\"$(echo no)`echo no`\\ '@token@' @fetch@\nPYTHON\n'@\n"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_another_process_builds_the_same_bytes_without_django_settings(tmp_path):
    environment = os.environ | {"PYTHONHASHSEED": "1", "PYTHONOPTIMIZE": "2", "DATABASE_URL": "nonsense"}
    command = Path(sys.executable).with_name("fleetlens"), "scanner", "build", "scan.pyz"
    assert output(*command, cwd=tmp_path, env=environment) == f"{checksum()}  scan.pyz\n"
    assert (tmp_path / "scan.pyz").read_bytes() == zipapp()


def test_the_checksum_is_served_beside_the_file_and_shown(acme, client):
    digest = hashlib.sha256(client.get("/fleetlens-scan.pyz").content).hexdigest()
    assert client.get("/fleetlens-scan.pyz.sha256").text == f"{digest}  fleetlens-scan.pyz\n"
    assert digest in acme.page("enrolment")


def test_the_file_holds_both_parsers_with_their_licences_and_runs_from_bytecode(tmp_path):
    names = zipfile.ZipFile(io.BytesIO(zipapp())).namelist()
    assert {"licences/pyyaml.txt", "licences/tomli.txt"} < set(names)
    (tmp_path / "scan.pyz").write_bytes(zipapp())
    probe = "import yaml, tomli, scanner; print(yaml.safe_load('a: 1'), tomli.loads('a=1'), scanner.__file__[-3:])"
    assert output(sys.executable, "-S", "-c", probe, cwd="/", env={"PYTHONPATH": str(tmp_path / "scan.pyz")}) == (
        "{'a': 1} {'a': 1} pyc\n"
    )


def test_values_stay_text_in_the_shell():
    for script in install_scripts("https://console.test", "fl_enrol_1", AWKWARD, AWKWARD)[:2]:
        settings = script.text.partition("# More flags")[0]
        assert output("sh", "-c", settings + 'printf %s "$PROXY$CERTIFICATES"') == AWKWARD * 2


@needs("pwsh")
def test_values_stay_text_in_powershell(tmp_path):
    settings = install_scripts("https://console.test", "fl_enrol_1", AWKWARD)[2].text.partition("# More flags")[0]
    (tmp_path / "settings.ps1").write_text(settings + "[Console]::Write($Proxy)")
    assert output("pwsh", "-NoProfile", tmp_path / "settings.ps1") == AWKWARD


@needs("shellcheck")
def test_the_shell_scripts_pass_shellcheck():
    for script in [*install_scripts("https://console.test", "fl_enrol_1"), *uninstall_scripts()]:
        if script.file_name.endswith(".sh"):
            output("shellcheck", "-", input=script.text)


@needs("openssl")
def test_the_page_writes_a_proxy_and_certificates_into_the_scripts_but_never_a_key(acme, tmp_path):
    company_authority(tmp_path)
    certificate, key = (tmp_path / "ca.pem").read_text(), (tmp_path / "ca.key").read_text()
    form = {"proxy": "http://ada:hunter2@proxy.test:3128", "certificates": (key + certificate).replace("\n", "\r\n")}
    page = acme.browser("admin").post("/o/acme/enrolment", form).text
    scripts = [unquote(link) for link in re.findall(r'download="fleetlens-install[^"]*"\s+href="([^"]*)"', page)]
    assert [(form["proxy"] in text, certificate.strip() in text, checksum() in text) for text in scripts] == [
        (True, True, True)
    ] * 3
    assert "PRIVATE" not in page
    assert "hunter2" not in acme.page("enrolment") + acme.page("audit-log")


@pytest.mark.parametrize(("form", "setting"), [({}, "no"), ({"enforce": "on"}, "yes")])
def test_the_scripts_enforce_only_when_ticked(acme, form, setting):
    page = unquote(acme.browser("admin").post("/o/acme/enrolment", form).text)
    assert (f"ENFORCE={setting}\n" in page, f"$Enforce = '{setting}'" in page) == (True, True)


@pytest.mark.parametrize(
    "form",
    [
        {"proxy": "socks5://proxy.test"},
        {"proxy": "http://a b@proxy.test"},
        {"certificates": "hello"},
        {"certificates": "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----"},
    ],
)
def test_an_unfit_setting_makes_no_token(acme, form):
    assert acme.browser("admin").post("/o/acme/enrolment", form | {"group": "Sales"}).status_code == 400
    assert ([token["kind"] for token in acme.rows("/tokens")], acme.rows("/groups")) == (["api"], [])


def records_in(hint):
    return [hint] if is_dataclass(hint) else [record for each in get_args(hint) for record in records_in(each)]


def leaves(record, prefix=""):
    hints = get_type_hints(record)
    for field in sent_fields(record):
        inner = records_in(hints[field.name]) if field.name != "facts" else []
        yield from leaves(inner[0], f"{prefix}{field.name}.") if inner else [prefix + field.name]


def test_the_manual_lists_every_field_of_a_report_and_no_other():
    page = (Path(__file__).parents[2] / "docs/reference/report.md").read_text()
    section = page.split("## The report")[1].split("\n## ")[0]
    listed = [name for cell in re.findall(r"(?m)^\| (`.*?) \|", section) for name in re.findall("`(.*?)`", cell)]
    assert sorted(listed) == sorted(leaves(Report))
