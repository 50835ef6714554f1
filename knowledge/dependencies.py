"""A server's dependencies as releases, each with its path from the server."""

from collections.abc import Sequence
from functools import lru_cache

from knowledge.packages import PackageRelease, package_key
from scanner.report import Dependency

# No registry has a longer name or version, and an index could not hold one.
_MAX_NAME_LENGTH = 220
_MAX_VERSION_LENGTH = 64
#: Packages shown on the path from a server to a dependency. A longer path loses its middle.
MAX_PATH_LENGTH = 12


@lru_cache(maxsize=65_536)
def _release(ecosystem: str, name: str, version: str) -> PackageRelease | None:
    key = package_key(ecosystem, name)
    return PackageRelease(key, version) if key else None


def releases_in(dependencies: Sequence[Dependency]) -> dict[PackageRelease, int]:
    """Return each release among a server's dependencies, with its position there."""
    releases: dict[PackageRelease, int] = {}
    for position, each in enumerate(dependencies):
        if release := _release(each.ecosystem, each.name[:_MAX_NAME_LENGTH], each.version[:_MAX_VERSION_LENGTH]):
            releases.setdefault(release, position)
    return releases


def path_to(dependencies: Sequence[Dependency], position: int) -> tuple[str, ...]:
    """Return the packages that lead from a server to a dependency, which is the last, each as `name@version`."""
    path = [dependencies[position]]
    while (parent := path[-1].parent) is not None:
        path.append(dependencies[parent])
    path.reverse()
    if len(path) > MAX_PATH_LENGTH:
        return _written(path[0]), "…", *map(_written, path[2 - MAX_PATH_LENGTH :])
    return tuple(map(_written, path))


def _written(dependency: Dependency) -> str:
    return f"{dependency.name}@{dependency.version}"
