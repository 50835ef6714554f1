"""The ways in which stores arrange their models. Each yields the models in one folder."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from scanner.discovery.result import Discovery
from scanner.files.bounds import real
from scanner.files.disk import exists, is_folder, may_be_folder
from scanner.files.document import Node
from scanner.finders.content.credentials import is_credential_file
from scanner.launch.packages import purl

# The folders that Ollama names after the hosts that it pulls from.
_REGISTRIES = {"registry.ollama.ai": "ollama", "hf.co": "huggingface", "huggingface.co": "huggingface"}
# A name for each kind of layer that holds weights, with the ending of the format that it promises.
_OLLAMA_LAYERS = {
    "model": "model.gguf",
    "projector": "projector.gguf",
    "adapter": "adapter.gguf",
    "tensor": "tensor.safetensors",
}
_PARTIAL_ENDINGS = (".part", ".partial", ".incomplete", ".download", ".downloadinprogress", ".crdownload", ".tmp")
# GPT4All keeps API keys, chats and an index of documents among its models.
_PRIVATE_ENDINGS = (".rmodel", ".chat", ".db", ".env", ".keychain-db")


class StoredModel(NamedTuple):
    path: Path
    name: str
    identity: str
    # By their names within the model.
    files: list[tuple[str, Path]]
    registry: str = ""
    publisher: str = ""
    revision: str = ""


def ollama_manifests(discovery: Discovery, store: Path) -> Iterator[StoredModel]:
    for path in discovery.places.matching("./manifests/*/*/*/*", store):
        host, publisher, model, tag = path.parts[-4:]
        document = None if tag.startswith(".") else discovery.disk.document(path)
        files = list(_ollama_blobs(document.root, store)) if document else []
        if files and all(exists(blob) is not False for _, blob in files):
            registry = _REGISTRIES.get(host.lower(), host.lower())
            full_name = f"{publisher}/{model}" if registry == "ollama" else f"{host}/{publisher}/{model}"
            identity = (
                _on_the_hub(f"{publisher}/{model}") if registry == "huggingface" else f"ollama:{full_name.lower()}"
            )
            yield StoredModel(
                path, f"{full_name.removeprefix('library/')}:{tag}", identity, files, registry, publisher, tag
            )


def _ollama_blobs(manifest: Node, store: Path) -> Iterator[tuple[str, Path]]:
    for layer in manifest.select("layers", "*"):
        kind, digest = (node.text if (node := layer.find(key)) else "" for key in ("mediaType", "digest"))
        name = _OLLAMA_LAYERS.get(kind.removeprefix("application/vnd.ollama.image."))
        if name and re.fullmatch(r"sha256[:-]\w{1,64}", digest):
            yield name, store / "blobs" / digest.replace(":", "-")


def hub_cache(discovery: Discovery, store: Path) -> Iterator[StoredModel]:
    """Yield each repository in a Hugging Face cache as one model, with the files of all its snapshots."""
    for folder in discovery.places.matching("./models--*", store):
        snapshots = [each for each in discovery.places.matching("./snapshots/*", folder) if may_be_folder(each)]
        if snapshots:
            main = (discovery.disk.text(folder / "refs/main", 1024) or "").strip()
            snapshots.sort(key=lambda snapshot: snapshot.name != main)
            blobs: dict[Path, tuple[str, Path]] = {}
            for name, path in (each for snapshot in snapshots for each in _files(discovery, snapshot, "./**/*")):
                blobs.setdefault(real(path).parent / f"{real(path).name}{path.suffix}", (name, path))
            repository = folder.name.removeprefix("models--").replace("--", "/")
            yield _repository(folder, repository, blobs.values())._replace(revision=snapshots[0].name)


def repository_folders(discovery: Discovery, store: Path) -> Iterator[StoredModel]:
    """Yield the models in folders named `publisher/model`, as on Hugging Face."""
    for path in discovery.places.matching("./*/*", store):
        if _is_hidden(path, store):
            continue
        if is_folder(path):
            yield _repository(path, "/".join(path.parts[-2:]), _files(discovery, path, "./*", "./*/*"))
        elif _is_candidate(path):
            yield _bare(path, path.name, [(path.name, path)])


def named_folders(discovery: Discovery, store: Path) -> Iterator[StoredModel]:
    """Yield the models that are named by their folder, since every file is called `model.gguf`."""
    folders: dict[Path, list[tuple[str, Path]]] = {}
    for _, path in _files(discovery, store, "./**/*"):
        folders.setdefault(path if path.parent == store else path.parent, []).append((path.name, path))
    return (_bare(folder, folder.name, files) for folder, files in folders.items())


def loose_files(discovery: Discovery, store: Path) -> Iterator[StoredModel]:
    """Yield each file as a model. The parts of a split model are one."""
    models: dict[str, list[tuple[str, Path]]] = {}
    for name, path in _files(discovery, store, "./*"):
        models.setdefault(re.sub(r"-\d{5}-of-\d{5}", "", name), []).append((name, path))
    return (_bare(files[0][1], name, files) for name, files in models.items())


def _repository(folder: Path, name: str, files: Iterable[tuple[str, Path]]) -> StoredModel:
    return StoredModel(folder, name, _on_the_hub(name), list(files), "huggingface", name.rpartition("/")[0])


def _bare(path: Path, name: str, files: list[tuple[str, Path]]) -> StoredModel:
    return StoredModel(path, name, f"file:{name.lower()}", files)


def _on_the_hub(repository: str) -> str:
    """Return a repository's purl in lower case: the hub ignores case, and a cache keeps what the user typed."""
    return purl("huggingface", repository.lower())


def _files(discovery: Discovery, folder: Path, *patterns: str) -> list[tuple[str, Path]]:
    paths = (path for pattern in patterns for path in discovery.places.matching(pattern, folder))
    wanted = (path for path in paths if _is_candidate(path) and not _is_hidden(path, folder))
    return [(path.relative_to(folder).as_posix(), path) for path in wanted]


def _is_hidden(path: Path, folder: Path) -> bool:
    """Tell whether a path is hidden. A store can be moved even to the home, whose hidden files hold credentials."""
    return any(part.startswith(".") for part in path.relative_to(folder).parts)


def _is_candidate(path: Path) -> bool:
    name = path.name.lower()
    passed_over = name.endswith((*_PARTIAL_ENDINGS, *_PRIVATE_ENDINGS)) or name.startswith("incomplete-")
    return not (passed_over or is_folder(path) or is_credential_file(name) or is_credential_file(real(path).name))
