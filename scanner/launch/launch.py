"""What is learnt about a command while its layers come off."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from scanner.normalise.endpoints import Endpoint
from scanner.normalise.paths import Paths, is_temporary


@dataclass(frozen=True)
class LaunchedPackage:
    ecosystem: str
    name: str
    version: str
    pinned: bool
    written: str


@dataclass(frozen=True)
class PackageRequest:
    """What one launcher is asked to install together. It keeps one copy for each such request."""

    launcher: str
    # The one that it runs. None if that is from no registry, or is local code.
    package: LaunchedPackage | None
    # All of them, as written.
    specs: tuple[str, ...]


@dataclass
class Launch:
    """What a command turns out to start: its identity, packages and signals. Each layer's reader adds to it."""

    paths: Paths
    # The working folder, in a report's form.
    cwd: str
    env: dict[str, str]
    identity: str = ""
    # The identity of unknown code that runs before the server, or beside it.
    wrapper: str = ""
    launcher: str = ""
    bridge: str = ""
    package: LaunchedPackage | None = None
    # All that are fetched: that one, any behind it, and those that are only installed beside them.
    packages: list[LaunchedPackage] = field(default_factory=list)
    # What is installed on the laptop itself, the outermost first.
    requests: list[PackageRequest] = field(default_factory=list)
    # Files and folders on the laptop whose project may hold the server's dependencies, each after its ecosystem.
    local_code: list[tuple[str, str]] = field(default_factory=list)
    # uv is told to use no project, or another than the folder's.
    ignores_project: bool = False
    url: str = ""
    # The headers that a bridge sends, and the variables that are passed into a container.
    headers: dict[str, str] = field(default_factory=dict)
    passed_in: set[str] = field(default_factory=set)
    # What the server itself is given.
    arguments: list[str] = field(default_factory=list)
    # The container or host that the rest of the command runs in, if not the laptop.
    elsewhere: str = ""
    # Facts that hold, and folders that are given; each with the word that shows it.
    signals: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)

    @property
    def in_image(self) -> bool:
        return self.package is not None and self.package.ecosystem == "docker"

    def signal(self, fact: str, word: str) -> None:
        self.signals.setdefault(fact, word)

    def resolve(self, path: str) -> str:
        return self.paths.resolve(path, self.cwd)

    def fetches(self, launcher: str, package: LaunchedPackage | None = None) -> None:
        """Note a launcher and its package. The outermost are the ones reported: they run first."""
        self.launcher = self.launcher or launcher
        self.package = self.package or package
        if package:
            self.packages.append(package)

    def asks_for(self, launcher: str, package: LaunchedPackage | None, specs: Sequence[str]) -> None:
        if specs and not (self.elsewhere or self.in_image):
            self.requests.append(PackageRequest(launcher, package, tuple(specs)))

    def runs_from(self, ecosystem: str, written: str) -> None:
        if not (self.elsewhere or self.in_image):
            self.local_code.append((ecosystem, self.resolve(written)))

    def runs_file(self, written: str, selector: str = "") -> None:
        self.runs_local(self.identity_of_file(written), selector)

    def runs_local(self, identity: str, selector: str = "") -> None:
        """Note that local code runs. `selector` tells apart the servers that one program or folder offers."""
        identity = f"{identity}#{selector}" if selector else identity
        self.identity = (
            f"{self.elsewhere}#{identity.partition(':')[2].replace('#', ' ')}" if self.elsewhere else identity
        )

    def runs_behind(self, wrapper: str) -> None:
        """Note the outermost unknown wrapper. A decision about a server must not cover what is put before it."""
        self.wrapper = self.wrapper or wrapper

    def identity_of_text(self, words: Sequence[str]) -> str:
        """Identify code that has no name of its own by its digest."""
        text = "\0".join([self.cwd, *map(self.paths.without_home, words)])
        return "inline:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]

    def identity_of_file(self, written: str) -> str:
        path = self.resolve(written)
        if is_temporary(path + "/") and not self.elsewhere:
            self.signal("temporary_location", written)
        return f"local:{path}" if self.paths.is_path(path) or self.elsewhere else f"local:./{path}"

    def connects_to(self, url: str) -> None:
        variable = re.fullmatch(r"\$\{?(?:env:)?(\w+)\}?", url)
        name = variable[1] if variable and self.env.get(variable[1]) else None
        self.url = self.env[name] if name else url
        self.identity = remote_identity(self.url, self.cwd)
        if Endpoint.parse(self.url).insecure:
            self.signal("insecure_http", url)


def remote_identity(url: str, base: str) -> str:
    """Identify a remote server. `${MCP_URL}` differs in each project, so an unknown host is tied to `base`."""
    endpoint = Endpoint.parse(url)
    return f"remote:{endpoint.address}#{base}" if endpoint.host_is_unknown else f"remote:{endpoint.address}"
