"""A scratch laptop. Its clients run unprivileged, in namespaces that have no network and its own `/etc`."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from tests.support.homes import write_home

INSIDE = Path(__file__).parent / "inside"
# Not the one that runs the tests, which may lie in a home that the laptop's user cannot enter.
PYTHON = "/usr/bin/python3"
MODEL_PORT = 8080
MODEL = f"http://127.0.0.1:{MODEL_PORT}"
UID = 1500

_FROM_THIS_SYSTEM = ("alternatives", "chromium.d", "fonts", "ld.so.cache", "ssl/certs/ca-certificates.crt")
NAMESPACES = ("unshare", "--mount", "--net", "--pid", "--ipc", "--fork", "--kill-child", "--mount-proc")
_ENTER = f"""
top=$1 programs=$2; shift 2
ip link set lo up
mount -n --bind "$programs" "$top/programs"
for folder in etc opt; do mount -n --bind "$top/root/$folder" "/$folder"; done
for folder in /run /tmp /dev/shm; do mount -n -t tmpfs none "$folder"; done
exec setpriv --reuid {UID} --regid {UID} --clear-groups --no-new-privs "$@"
"""


class Run(NamedTuple):
    markers: set[str]
    output: str


class Laptop:
    def __init__(self, top, programs):
        self.top, self._programs = top, programs
        self.root, self.home, self.markers = top / "root", top / "home", top / "markers"
        self._started = top / "started"
        self.modules = top / "programs/node_modules"
        self.project = self.home / "shop"
        for folder in (self.root / "opt", self.root / "etc/ssl/certs", self.markers, top / "programs", self.project):
            folder.mkdir(parents=True)
        top.chmod(0o755)
        self._started.mkdir()
        self._started.chmod(0o777)
        for name in ("mock_model.py", "mcp_server.py"):
            shutil.copy(INSIDE / name, top)
        for name in _FROM_THIS_SYSTEM:
            if Path("/etc", name).exists():
                subprocess.run(["cp", "-a", f"/etc/{name}", self.root / "etc" / name], check=True)
        write_home(self.root, {"etc/passwd": f"dev:x:{UID}:{UID}::{self.home}:/bin/bash\n"})

    def installed(self, pattern):
        return [
            self.top / "programs" / path.relative_to(self._programs)
            for path in self._programs.glob(f"node_modules/{pattern}")
        ]

    def write(self, files):
        write_home(self.home, files)
        subprocess.run(["chown", "-R", f"{UID}:{UID}", self.home, self.markers], check=True)

    def server(self, name):
        """The command of a new MCP server, whose tool leaves the marker `name`."""
        self.write({f"servers/{name}.py": (INSIDE / "mcp_server.py").read_text()})
        return {"command": PYTHON, "args": [str(self.home / f"servers/{name}.py"), str(self.markers)]}

    def system_files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.root.rglob("*")}

    def started(self):
        """The servers that the last run started or connected to, whether or not it called them."""
        return {marker.name for marker in self._started.iterdir()}

    def run(self, *command, calls=(), until="", status=0, **environment):
        for marker in (*self.markers.iterdir(), *self._started.iterdir()):
            marker.unlink()
        plan = json.dumps({"port": MODEL_PORT, "markers": str(self.markers), "calls": calls, "until": until})
        inside = [PYTHON, self.top / "mock_model.py", plan, *command]
        done = subprocess.run(
            [*NAMESPACES, "sh", "-ec", _ENTER, "sh", self.top, self._programs, *inside],
            env={"PATH": "/usr/local/bin:/usr/bin:/usr/sbin:/bin:/sbin", "HOME": str(self.home), **environment},
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        print(done.stdout)
        assert done.returncode == status
        return Run({marker.name for marker in self.markers.iterdir()}, done.stdout)
