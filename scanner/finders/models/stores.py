"""Where models are kept. A new store is a row of data."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from scanner.clients.runners import GPT4ALL, JAN, JAN_FOLDERS, LLAMA_CPP, LM_STUDIO, LM_STUDIO_HOMES, OLLAMA
from scanner.discovery.result import Discovery
from scanner.files.disk import Disk
from scanner.finders.models.layouts import (
    StoredModel,
    hub_cache,
    loose_files,
    named_folders,
    ollama_manifests,
    repository_folders,
)

_JAN_MODELS = ("llamacpp/models", "mlx/models", "models")


class StoreRelocation(NamedTuple):
    """A file that says where a store has moved."""

    files: tuple[str, ...]
    read: Callable[[Disk, Path], str]
    # The store's folders, from the one that the file names.
    below: tuple[str, ...] = ("",)


class ModelStore(NamedTuple):
    # The id of its runner's row, if it has one.
    id: str
    name: str
    layout: Callable[[Discovery, Path], Iterator[StoredModel]]
    # A variable is looked for in the environment, and in the files that set one.
    folders: tuple[str, ...]
    moves: tuple[StoreRelocation, ...] = ()


def _setting(key: str) -> Callable[[Disk, Path], str]:
    def read(disk: Disk, path: Path) -> str:
        document = disk.document(path)
        node = document.root.find(key) if document else None
        return node.text if node else ""

    return read


def _whole_text(disk: Disk, path: Path) -> str:
    return (disk.text(path, 4096) or "").strip()


def _model_path(disk: Disk, path: Path) -> str:
    line = re.search(r"(?m)^modelPath *= *(.*)", disk.text(path) or "")
    return line[1].strip() if line else ""


STORES = (
    ModelStore(
        OLLAMA.id,
        OLLAMA.name,
        ollama_manifests,
        (
            "~/.ollama/models",
            "/usr/share/ollama/.ollama/models",
            "/var/lib/ollama",
            "/var/lib/ollama/.ollama/models",
            "/var/snap/ollama/common/models",
            "$OLLAMA_MODELS",
        ),
    ),
    ModelStore(
        LM_STUDIO.id,
        LM_STUDIO.name,
        repository_folders,
        tuple(f"{home}/models" for home in LM_STUDIO_HOMES),
        (
            StoreRelocation(("~/.lmstudio-home-pointer",), _whole_text, ("models",)),
            StoreRelocation(tuple(f"{home}/settings.json" for home in LM_STUDIO_HOMES), _setting("downloadsFolder")),
        ),
    ),
    ModelStore(
        "huggingface",
        "Hugging Face",
        hub_cache,
        (
            *("~/.cache/huggingface/hub", "$XDG_CACHE_HOME/huggingface/hub"),
            *("$HF_HOME/hub", "$HF_HUB_CACHE", "$HUGGINGFACE_HUB_CACHE"),
        ),
    ),
    ModelStore(
        JAN.id,
        JAN.name,
        named_folders,
        (*(f"{folder}/{below}" for folder in JAN_FOLDERS for below in _JAN_MODELS), "~/jan/models"),
        (StoreRelocation(("APP/Jan/settings.json", "LOCAL/Jan/settings.json"), _setting("data_folder"), _JAN_MODELS),),
    ),
    ModelStore(
        GPT4ALL.id,
        GPT4ALL.name,
        loose_files,
        ("LOCAL/nomic.ai/GPT4All", "~/.cache/gpt4all"),
        (StoreRelocation(("~/.config/nomic.ai/GPT4All.ini", "APP/nomic.ai/GPT4All.ini"), _model_path),),
    ),
    ModelStore(
        LLAMA_CPP.id,
        LLAMA_CPP.name,
        loose_files,
        ("~/.cache/llama.cpp", "~/Library/Caches/llama.cpp", "~/AppData/Local/llama.cpp", "$LLAMA_CACHE"),
    ),
)
