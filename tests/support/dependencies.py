"""Copies as npx and uv leave them."""

import hashlib
from pathlib import Path


def npx_copy(request, **packages):
    """Each package is `version` or `version needs needs`. The first is the one asked for."""
    folder = ".npm/_npx/" + hashlib.sha512(request.encode()).hexdigest()[:16]
    entries = {}
    for name, written in packages.items():
        version, *needs = written.split()
        entries[f"node_modules/{name}"] = {"version": version, "dependencies": dict.fromkeys(needs, "*")}
    files = {f"{folder}/{path}/package.json": entry for path, entry in entries.items()}
    return files | {f"{folder}/node_modules/.package-lock.json": {"lockfileVersion": 3, "packages": entries}}


def uv_copy(name, requested, distributions):
    """`distributions` has the requirements of each `name-version`."""
    folder = f".cache/uv/archive-v0/{name}"
    files = {f".cache/uv/environments-v2/python/{name}": Path(folder)}
    for each, needs in distributions.items():
        info = f"{folder}/lib/python3.12/site-packages/{each}.dist-info"
        files[f"{info}/METADATA"] = "".join(f"Requires-Dist: {need}\n" for need in needs)
        files |= {f"{info}/REQUESTED": ""} if each.partition("-")[0] in requested else {}
    return files
