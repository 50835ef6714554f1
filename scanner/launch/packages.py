"""Reads what npm and pip accept in place of a package: a name with a version, a git address, a URL or a path."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from urllib.parse import quote

from scanner.launch.launch import Launch, LaunchedPackage
from scanner.launch.words import ParsedOptions
from scanner.normalise.endpoints import Endpoint

_NPM = re.compile(r"((?:@[\w.~-]+/)?\w[\w.~-]*)(?:@(.*))?")
NPM_EXACT = re.compile(r"[=v]?\d+\.\d+\.\d+([-+][\w.+-]+)?")
_PYPI = re.compile(r"([A-Za-z0-9][\w.-]*) ?(?:\[[^\]]*\])? ?((?:[@=<>~!].*)?)")
_PYPI_EXACT = re.compile(r"(?:===?|@) ?v?(\d[\w.!+-]*)")
_FORGES = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org", "gist": "gist.github.com"}
_SHORTHAND = re.compile(rf"(?:({'|'.join(_FORGES)}):)?(\w[\w.-]*/[\w.-]+(?:#.*)?)")
_SCP_ADDRESS = re.compile(r"^(?:git\+ssh://)?git@([\w.-]+):(?!\d+/)")
_COMMIT = re.compile(r"[@#/=][0-9a-f]{40}\b|[@#][0-9a-f]{7,39}(#|$)|#sha256=")
_VERSION_IN_PATH = re.compile(r"(?<=\w)@[^/]+")
# As uv splits them: not at a comma among extras, as in `a[b,c]`, or before another bound, as in `a>=2,<3`.
_LISTED_REQUIREMENT = re.compile(r"(?:\[[^\[\]]*\]|,(?= ?[!=<>~])|[^,])+")
_LOCAL_FILE = re.compile(r".*\.(whl|tgz|tar\.gz|py|[cm]?[jt]s)")


def purl(ecosystem: str, name: str) -> str:
    return f"pkg:{ecosystem}/{quote(name, safe='/', errors='replace')}"


def npm_source(launch: Launch, launcher: str, written: str) -> LaunchedPackage | None:
    """Set the identity from an npm specifier, and return the package if it is one from a registry."""
    spec = re.sub(r"^(?:@?[\w./-]+@)?(?=npm:|github:|git\+)", "", written).removeprefix("npm:")
    ecosystem = "jsr" if spec.startswith("jsr:") else "npm"
    named = _NPM.fullmatch(spec.removeprefix("jsr:"))
    shorthand = _SHORTHAND.fullmatch(spec)
    if shorthand and not (_LOCAL_FILE.fullmatch(spec) and not shorthand[1]):
        spec = f"git+https://{_FORGES[shorthand[1] or 'github']}/{shorthand[2]}"
    elif named and not spec.startswith("git@") and not spec.endswith(".tgz"):
        version = named[2] or ""
        pinned = bool(NPM_EXACT.fullmatch(version))
        package = LaunchedPackage(ecosystem, named[1], version.lstrip("=v") if pinned else version, pinned, written)
        return _from_registry(launch, launcher, package)
    _from_elsewhere(launch, launcher, spec, written)
    return None


def pypi_source(launch: Launch, launcher: str, written: str) -> LaunchedPackage | None:
    """Set the identity from a pip requirement, and return the package if it is one from a registry."""
    spec = re.sub(r"^[\w.-]+(\[[^\]]*\])? ?@ ?(?=[\w+]+://)", "", written.strip())
    named = _PYPI.fullmatch(spec)
    if not named or spec.startswith("git@") or _LOCAL_FILE.fullmatch(spec):
        _from_elsewhere(launch, launcher, spec, written)
        return None
    exact = _PYPI_EXACT.fullmatch(named[2])
    name = re.sub(r"[-_.]+", "-", named[1]).lower()
    version = exact[1] if exact else named[2].lstrip("@")
    return _from_registry(launch, launcher, LaunchedPackage("pypi", name, version, bool(exact), written))


def installs_beside(launch: Launch, source: Callable[[Launch, str, str], object], specs: Iterable[str]) -> None:
    """Note packages that do not name the server, so its identity and signals stay as they are."""
    beside = Launch(launch.paths, launch.cwd, {}, packages=launch.packages)
    for spec in specs:
        source(beside, "", spec)


def installs_with(launch: Launch, options: ParsedOptions) -> list[str]:
    """Note the packages in the `--with` of uv, pipx and FastMCP, and return them as written."""
    attached = [f"{name[2:]}={value}".removesuffix("=") for name, value in options.pairs if re.match(r"-w.", name)]
    listed = (each for text in options.values("--with", "-w") + attached for each in _LISTED_REQUIREMENT.findall(text))
    specs = [each.partition(";")[0] for each in listed]
    installs_beside(launch, pypi_source, specs)
    return specs


def remote_source(launch: Launch, url: str, written: str) -> None:
    url = _SCP_ADDRESS.sub(r"git+ssh://\1/", url)
    endpoint = Endpoint.parse(url)
    repository = _repository(endpoint)
    if repository:
        subfolder = re.search(r"[#&]subdirectory=([^&]+)", url)
        launch.identity = f"git:{repository}#{subfolder[1].strip('/')}" if subfolder else f"git:{repository}"
    else:
        launch.identity = f"url:{address_without_version(url)}"
    if not _COMMIT.search(url):
        launch.signal("unpinned_source", written)
    if endpoint.insecure or endpoint.scheme == "git":
        launch.signal("insecure_source", written)


def address_without_version(url: str) -> str:
    return _VERSION_IN_PATH.sub("", Endpoint.parse(url).address)


def _repository(endpoint: Endpoint) -> str | None:
    path = endpoint.path.partition("@")[0]
    on_forge = endpoint.host in _FORGES.values()
    if not (endpoint.scheme.startswith("git") or path.endswith(".git") or (on_forge and path.count("/") == 2)):
        return None
    return endpoint.host + (path.lower() if on_forge else path).removesuffix(".git")


def _from_registry(launch: Launch, launcher: str, package: LaunchedPackage) -> LaunchedPackage:
    launch.fetches(launcher, package)
    launch.identity = purl(package.ecosystem, package.name)
    return package


def _from_elsewhere(launch: Launch, launcher: str, spec: str, written: str) -> None:
    launch.fetches(launcher)
    if spec.startswith("git@") or ("://" in spec and "file://" not in spec):
        remote_source(launch, spec, written)
    else:
        launch.runs_file(re.sub(r"^(git\+)?file:(//)?", "", spec))
