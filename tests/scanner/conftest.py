import shutil
import tempfile
from pathlib import Path

import pytest

from scanner.scanning.scan import scan
from scanner.target import ScanTarget
from tests.support.homes import write_home


class Home:
    """A home folder to fill and scan."""

    def __init__(self, path):
        self.path = path
        path.mkdir()

    def write(self, files):
        write_home(self.path, files)

    def scan(self, files=None, os="linux", **laptop):
        self.write(files or {})
        report = scan(ScanTarget(self.path, os, "ada", **laptop))
        assert [problem for problem in report.problems if problem.code == "scanner_fault"] == []
        return report

    def servers(self, files=None, **laptop):
        return self.tools("mcp_server", files, **laptop)

    def tools(self, kind, files=None, **laptop):
        return {tool.name: tool for tool in self.scan(files, **laptop).tools if tool.kind == kind}

    def agents(self, files=None, **laptop):
        tools = self.scan(files, **laptop).tools
        return {(tool.clients[0], tool.project): tool for tool in tools if tool.kind == "agent"}

    def server(self, entry):
        """The tool for one entry, or one command as a list of words, in the project ~/shop."""
        if isinstance(entry, list):
            entry = {"command": entry[0], "args": entry[1:]}
        return self.servers({"shop/.mcp.json": {"mcpServers": {"it": entry}}})["it"]


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def root(tmp_path):
    return Home(tmp_path / "root")


@pytest.fixture
def disk():
    """Not under pytest's folder, which only its own user may enter."""
    folder = Path(tempfile.mkdtemp()).resolve()
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)
