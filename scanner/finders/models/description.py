"""The facts of one model, from its files."""

from __future__ import annotations

import re
from typing import Any

from scanner.facts.models import ModelFacts
from scanner.files.disk import Disk
from scanner.finders.models.formats import FORMAT_ENDINGS, ModelFile, examine
from scanner.finders.models.layouts import StoredModel
from scanner.finders.models.pickles import is_dangerous
from scanner.report import Evidence

#: Files read of one model.
MAX_FILES = 5000

_SMALL_BYTES = 1024 * 1024
_TRAINING_STATE = r"(?:.*/)?(?:training_args|optimizer|scheduler|scaler|rng_state|random_states)[^/]*"
_NEVER_PICKLES = (*FORMAT_ENDINGS, ".json", ".txt", ".md", ".yaml", ".yml", ".png", ".jpg", ".jpeg", ".gif", ".pdf")
# Transformers' two, and MLX's.
_CODE_KEYS = ("auto_map", "custom_pipelines", "model_file")

# For each fact, its value and what shows it.
_Shown = dict[str, tuple[Any, Evidence]]


def describe(stored: StoredModel, disk: Disk) -> tuple[ModelFacts, dict[str, Evidence]] | None:
    """Return a model's facts and evidence, or None if there is nothing to load, as with a tokenizer alone."""
    if len(stored.files) > MAX_FILES:
        disk.note("too_large", disk.label(stored.path), f"Only {MAX_FILES:,} of this model's files were looked at.")
    files = [examine(disk, path, name) for name, path in stored.files[:MAX_FILES]]
    loadable = [file for file in files if file.format]
    scripts = [file for file in files if file.name.endswith(".py")]
    # A cached repository can hold only the code that other models name.
    if not loadable and not (scripts and stored.revision):
        return None
    weights = [file for file in loadable if not _is_side_pickle(file, loadable)]
    shown = {**_pickle_facts(loadable, weights, disk), **_custom_code(files, disk)}
    if weights:
        shown["formats"] = tuple(sorted({file.format for file in weights})), _evidence(weights[0], disk)
    if scripts:
        shown["python_files"] = _names(scripts), _evidence(scripts[0], disk)
    if stored.registry not in ("", "ollama", "huggingface"):
        shown["other_registry"] = True, Evidence(disk.label(stored.path), excerpt=stored.registry)
    facts = ModelFacts(
        registry=stored.registry,
        publisher=stored.publisher.lower(),
        revision=stored.revision,
        size_bytes=sum(file.size for file in weights),
        **{fact: value for fact, (value, _) in shown.items()},
    )
    return facts, {fact: evidence for fact, (_, evidence) in shown.items()}


def _is_side_pickle(file: ModelFile, loadable: list[ModelFile]) -> bool:
    """Tell whether a pickle is a trainer's state, or something small that does not claim to be weights."""
    if file.format != "pickle" or file.name.lower().endswith(FORMAT_ENDINGS):
        return False
    if re.fullmatch(_TRAINING_STATE, file.name):
        return True
    small = file.size < _SMALL_BYTES and not re.search("model|weight", file.name.lower())
    return small and any(other.format != "pickle" or other.size >= _SMALL_BYTES for other in loadable)


def _pickle_facts(loadable: list[ModelFile], weights: list[ModelFile], disk: Disk) -> _Shown:
    shown: _Shown = {}
    pickles = [file for file in loadable if file.format == "pickle"]
    weight_paths = {file.path for file in weights}
    if pickled := [file for file in pickles if file.path in weight_paths]:
        shown["runs_code_on_load"] = True, _evidence(pickled[0], disk)
    if side := [file for file in pickles if file.path not in weight_paths]:
        shown["side_pickles"] = _names(side), _evidence(side[0], disk)
    if disguised := [file for file in pickles if file.name.lower().endswith(_NEVER_PICKLES)]:
        shown["disguised_pickle"] = True, _evidence(disguised[0], disk)
    if dangerous := {name: file for file in pickles for name in file.imports if is_dangerous(name)}:
        first = min(dangerous)
        evidence = Evidence(disk.label(dangerous[first].path), excerpt=f"{dangerous[first].name} imports {first}")
        shown["dangerous_imports"] = tuple(sorted(dangerous)), evidence
    return shown


def _custom_code(files: list[ModelFile], disk: Disk) -> _Shown:
    for file in files:
        # A tokenizer's configuration can be large, and is parsed only if it may have such a key.
        text = disk.text(file.path) if file.name.endswith("config.json") and not file.format else None
        document = disk.document(file.path) if text and any(key in text for key in (*_CODE_KEYS, "\\u00")) else None
        for node in filter(None, map(document.root.find, _CODE_KEYS)) if document else ():
            if named := next(node.leaves(), None):
                return {"custom_code": (True, node.evidence(named.text))}
    return {}


def _names(files: list[ModelFile]) -> tuple[str, ...]:
    return tuple(sorted({file.name for file in files}))


def _evidence(file: ModelFile, disk: Disk) -> Evidence:
    return Evidence(disk.label(file.path), excerpt=f"{file.name}: {file.format or 'Python'}")
