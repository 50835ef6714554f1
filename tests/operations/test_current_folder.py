import subprocess
import sys

from tests.support.homes import write_home


def test_the_worker_imports_no_package_from_the_folder_that_it_is_started_in(tmp_path):
    write_home(tmp_path, {"policies/__init__.py": "raise SystemExit('of another version')"})
    start = (
        "from console.commands.serve.job_worker import app, django; django.setup(); app.loader.import_default_modules()"
    )
    environment = {"FLEETLENS_DATA": str(tmp_path / "data")}
    done = subprocess.run([sys.executable, "-P", "-c", start], cwd=tmp_path, env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
