"""How each client records which plugins are installed and on. A marketplace's clone or an old copy is in no record."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from scanner.clients.claude import claude_files, desktop_files
from scanner.clients.codex import codex_files
from scanner.clients.copilot import copilot_files
from scanner.clients.gemini import gemini_files
from scanner.discovery.plugins.origin import PluginOrigin, origin_at, origin_of
from scanner.discovery.plugins.plugin import PluginRecord
from scanner.discovery.plugins.search import PluginSearch, documents_of
from scanner.files.disk import exists, is_folder, may_be_folder
from scanner.files.document import Document, Node, items_by_name, items_of, node_at, text_at
from scanner.launch.packages import purl
from scanner.normalise.versions import numbers_in
from scanner.redaction import redact_text
from scanner.report import Source

_SIDE_LOADED = PluginOrigin(side_loaded=True)
_ANTHROPIC = "github.com/anthropics/"
_ANTIGRAVITY_FOLDERS = ("~/.gemini/config", "~/.gemini/antigravity-cli", "./.agents")


def _claude_code(search: PluginSearch) -> Iterator[PluginRecord]:
    for store in search.folders((*claude_files("plugins"), "$CLAUDE_CODE_PLUGIN_CACHE_DIR")):
        for listed in _members(search, node_at(search.read(store, "installed_plugins.json"), "plugins"), dict):
            for installation in items_of(listed):
                record = _claude_installation(search, store, installation)
                yield from search.switched(record, "enabledPlugins", listed.name)
    # A folder among the skills that has a manifest is loaded as a plugin, without being installed.
    for folder, project in search.matching((*claude_files("skills/*"), "./.claude/skills/*")):
        if may_be_folder(folder) and (manifest := search.manifest(folder)) and manifest.document.seen:
            record = search.record_in(project, text_at(manifest, "name") or folder.name, "skills-dir", folder)
            record = record._replace(origin=_SIDE_LOADED, skills_listed=project is not None)
            yield from search.switched(record, "enabledPlugins", f"{record.label}@{record.source}")


def _claude_installation(search: PluginSearch, store: Path, installation: Node) -> PluginRecord:
    key = redact_text(installation.name)
    label, _, source = key.rpartition("@") if "@" in key else (key, "", "")
    known = search.read(store, "known_marketplaces.json")
    marketplace, declared = node_at(known, source), search.setting(None, "extraKnownMarketplaces", source)
    clone = _claude_folder(search, store, text_at(marketplace, "installLocation"))
    catalogue = search.read(clone, ".claude-plugin/marketplace.json")
    entry = _offered_in(catalogue.document).get(label) if catalogue else None
    # Claude Code copies every plugin, but loads one that lies in a marketplace on the laptop from where it is.
    is_local = text_at(marketplace, "source", "source") in ("directory", "file")
    runs_in_place = is_local and (entry is None or bool(text_at(entry, "source")))
    in_place = _in_place(search, marketplace, catalogue, entry) if runs_in_place else None
    folder = in_place or _claude_folder(search, store, text_at(installation, "installPath"))

    origin = offered_by = origin_of(node_at(marketplace or declared, "source"))
    # An entry's source is a folder of the marketplace, or an object that names another place.
    if (elsewhere := node_at(entry, "source")) and isinstance(elsewhere.value, dict):
        origin = origin_of(elsewhere)
        if offered_by.insecure and not origin.insecure:
            origin = offered_by._replace(address=origin.address)
    auto_update = _if_true(node_at(declared, "autoUpdate") or node_at(marketplace, "autoUpdate"))
    on_by_default = text_at(entry, "defaultEnabled") or text_at(search.manifest(folder), "defaultEnabled")
    project = text_at(installation, "projectPath")
    return PluginRecord(
        label,
        source or search.client.id,
        folder,
        Source(installation.document.path, installation.line),
        enabled=on_by_default != "false",
        project=_project(search, project) if project else None,
        version=text_at(installation, "version").removesuffix("unknown"),
        origin=origin,
        auto_update=auto_update if offered_by.address and not offered_by.address.startswith(_ANTHROPIC) else None,
        entry=entry,
        depends_on=documents_of(installation, known, catalogue),
        missing=(in_place if runs_in_place else folder) is None,
        store=store,
    )


def _in_place(
    search: PluginSearch, marketplace: Node | None, catalogue: Node | None, entry: Node | None
) -> Path | None:
    if not (within := text_at(entry, "source")):
        return None
    beneath = "" if within.startswith("./") else text_at(catalogue, "metadata", "pluginRoot")
    parts = (text_at(marketplace, "installLocation"), beneath, within)
    return search.places.on_disk("/".join(filter(None, parts)), "plugin folder")


@lru_cache(maxsize=16)
def _offered_in(catalogue: Document) -> dict[str, Node]:
    return items_by_name(catalogue.root.find("plugins"))


def _claude_folder(search: PluginSearch, store: Path, written: str) -> Path | None:
    """Find a plugin's folder. Synced dotfiles keep another machine's paths, so the copy in this store comes first."""
    parts = re.split(r"[\\/]+", written)
    for index, pair in enumerate(zip(parts, parts[1:]), 1):
        in_store = pair in (("plugins", "cache"), ("plugins", "marketplaces")) and ".." not in parts
        if in_store and exists(here := store.joinpath(*parts[index:])) and is_folder(here):
            return here
    return search.places.on_disk(written, "plugin folder")


def _claude_desktop(search: PluginSearch) -> Iterator[PluginRecord]:
    for folder in search.folders(desktop_files("Claude Extensions/*")):
        if manifest := search.manifest(folder):
            state = search.read(folder.parents[1], f"Claude Extensions Settings/{folder.name}.json")
            yield search.record(folder.name, search.client.id, folder, state)._replace(
                title=text_at(manifest, "display_name") or text_at(manifest, "name"),
                enabled=text_at(state, "isEnabled") != "false",
                origin=PluginOrigin(side_loaded=folder.name.startswith("local.")),
            )


def _codex(search: PluginSearch) -> Iterator[PluginRecord]:
    for versions in search.folders(codex_files("plugins/cache/*/*")):
        label, source = versions.name, versions.parent.name
        keys = ("plugins", f"{label}@{source}")
        for_user = search.setting(None, *keys) or exists(versions / ".codex-remote-plugin-install.json")
        projects = [None] if for_user else [each for each in search.settings if search.setting(each, *keys)]
        folder = max(_subfolders(search, versions), key=_codex_precedence, default=None)
        if folder is None:
            continue
        origin = origin_of(search.setting(None, "marketplaces", source))
        if not origin.address:
            # The vendor's own marketplaces are folders that its application unpacks.
            is_local = origin.side_loaded or folder.name == "local"
            origin = origin._replace(side_loaded=is_local and not source.startswith("openai-"))
        for project in projects:
            record = search.record(label, source, folder)._replace(
                listed_at=Source(search.disk.label(versions)), project=project, origin=origin
            )
            if (feature := search.setting(project, "features", "plugins")) and feature.value is False:
                yield record._replace(enabled=False, depends_on=documents_of(feature))
            else:
                yield from search.switched(record, *keys, "enabled")


def _codex_precedence(version: Path) -> tuple[bool, list[int]]:
    return version.name == "local", numbers_in(version.name)


def _cursor(search: PluginSearch) -> Iterator[PluginRecord]:
    for folder in search.folders(("~/.cursor/plugins/local/*",)):
        label = text_at(search.manifest(folder), "name") or folder.name
        yield search.record(label, "local", folder)._replace(origin=_SIDE_LOADED)
    for versions in search.folders(("~/.cursor/plugins/cache/*/*",)):
        # Each copy is named after a commit, so only its age tells which is in use.
        complete = [each for each in _subfolders(search, versions) if exists(each / ".cache-complete")]
        if newest := max(complete, key=lambda each: _modified(each / ".cache-complete"), default=None):
            label = text_at(search.manifest(newest), "name") or versions.name
            record = search.record(label, versions.parent.name, newest)
            yield record._replace(listed_at=Source(search.disk.label(versions)))


def _gemini(search: PluginSearch) -> Iterator[PluginRecord]:
    for place in search.folders(gemini_files("extensions/*")):
        install = search.read(place, ".gemini-extension-install.json")
        is_link = text_at(install, "type") == "link"
        folder = search.places.on_disk(text_at(install, "source"), "linked extension") if is_link else place
        manifest = search.manifest(folder)
        if not (manifest or is_link):
            continue
        label = text_at(manifest, "name") or place.name
        origin = origin_of(install) if install else _SIDE_LOADED
        switches = search.read(place.parent, "extension-enablement.json")
        record = search.record(label, origin.address or "local", place, install, switches)._replace(
            folder=folder,
            missing=manifest is None,
            origin=origin,
            auto_update=_if_true(node_at(install, "autoUpdate")) if origin.address else None,
        )
        for project, enabled in _gemini_switches(search, node_at(switches, label, "overrides")).items():
            yield record._replace(project=project, enabled=enabled)


def _gemini_switches(search: PluginSearch, overrides: Node | None) -> dict[str | None, bool]:
    """Return where an extension is on. Each rule is a folder, with `!` for off, and the last that matches wins."""
    on_in: dict[str | None, bool] = {None: True}
    for rule in filter(None, (each.text for each in items_of(overrides))):
        folder = search.paths.resolve(rule.removeprefix("!").rstrip("*") or "/", ".")
        if folder in ("~", "/"):
            on_in = {None: not rule.startswith("!")}
        elif not on_in[None]:
            on_in[folder] = not rule.startswith("!")
    return {project: enabled for project, enabled in on_in.items() if enabled or project is None}


def _copilot(search: PluginSearch) -> Iterator[PluginRecord]:
    copies = search.folders(copilot_files("installed-plugins/*/*"))
    yield from _copilot_in_place(search, {f"{each.name}@{each.parent.name}" for each in copies})
    for folder in copies:
        label, source = folder.name, folder.parent.name
        marketplace = search.setting(None, "extraKnownMarketplaces", source)
        origin = origin_of(node_at(marketplace, "source"))
        if source == "_direct":
            label = text_at(search.manifest(folder), "name") or label
            # The folder is called `owner--repository`, or whatever the local one was called.
            repository = re.match(r"(\w[\w-]{0,38}?)--(\w.*?)(?:--|$)", folder.name)
            origin = PluginOrigin(f"github.com/{repository[1]}/{repository[2]}".lower()) if repository else _SIDE_LOADED
            source = origin.address or "local"
        auto_update = _if_true(node_at(marketplace, "autoUpdate")) if origin.address else None
        record = search.record(label, source, folder)._replace(origin=origin, auto_update=auto_update)
        yield from search.switched(record, "enabledPlugins", f"{label}@{source}")


def _copilot_in_place(search: PluginSearch, copied: set[str]) -> Iterator[PluginRecord]:
    """Yield the plugins that Copilot loads with no copy, from a marketplace that is a local folder."""
    for switch in _members(search, search.setting(None, "enabledPlugins"), dict):
        label, _, source = redact_text(switch.name).rpartition("@")
        place = search.setting(None, "extraKnownMarketplaces", source, "source")
        if switch.name in copied or text_at(place, "source") != "directory":
            continue
        marketplace = search.places.on_disk(text_at(place, "path"), "marketplace")
        catalogue = search.read(marketplace, ".github/plugin/marketplace.json", ".claude-plugin/marketplace.json")
        entry = _offered_in(catalogue.document).get(label) if catalogue else None
        written = f"{text_at(place, 'path')}/{text_at(entry, 'source')}"
        folder = search.places.on_disk(written, "plugin folder") if text_at(entry, "source") else None
        record = PluginRecord(label, source, folder, Source(switch.document.path, switch.line), origin=origin_of(place))
        record = record._replace(depends_on=documents_of(catalogue), missing=folder is None)
        yield from search.switched(record, "enabledPlugins", switch.name)


def _antigravity(search: PluginSearch) -> Iterator[PluginRecord]:
    for folder, project in search.matching(f"{each}/plugins/*" for each in _ANTIGRAVITY_FOLDERS):
        if may_be_folder(folder) and (manifest := search.manifest(folder)) and manifest.document.seen:
            record = search.record_in(project, text_at(manifest, "name") or folder.name, search.client.id, folder)
            is_on = not manifest.document.path.endswith(".disabled")
            yield record._replace(enabled=is_on, origin=PluginOrigin(side_loaded=project is not None))


def _kiro(search: PluginSearch) -> Iterator[PluginRecord]:
    for store in search.folders(("~/.kiro/powers",)):
        folders = {folder.name: folder for folder in _subfolders(search, store / "installed")}
        for power in _members(search, node_at(search.read(store, "installed.json"), "installedPowers"), list):
            label, registry = text_at(power, "name"), text_at(power, "registryId")
            if label in folders:
                added = search.read(store, "registries/user-added.json") if registry == "user-added" else None
                origin = origin_of(node_at(items_by_name(node_at(added, "powers")).get(label), "source"))
                source = "local" if origin.side_loaded else origin.address or registry or search.client.id
                record = search.record(label, source, folders[label], power, added)
                yield record._replace(origin=origin, listed_at=Source(power.document.path, power.line))


def _opencode(search: PluginSearch) -> Iterator[PluginRecord]:
    """Yield the plugins in OpenCode's settings. The files in its `plugins` folders are listed as hooks instead."""
    for config in (config for files in search.settings.values() for config in files):
        # An item is a package or a file, alone or before its options.
        for spec in (spec for item in items_of(config.node.find("plugin")) for spec in items_of(item)[:1] if spec.text):
            label, source, version, origin = _opencode_package(search, spec)
            yield PluginRecord(
                label,
                source,
                None,
                Source(spec.document.path, spec.line),
                project=config.project,
                project_file=config.row.in_project,
                version=version,
                origin=origin,
                depends_on=config.found_through,
            )


def _opencode_package(search: PluginSearch, spec: Node) -> tuple[str, str, str, PluginOrigin]:
    """Return a plugin's label, source, version and origin."""
    if spec.text.startswith("file:") or search.paths.is_path(spec.text):
        names = reversed(re.split(r"[\\/]", re.sub(r"\.[cm]?[jt]s$", "", spec.text)))
        label = next((name for name in names if name not in ("", "index", "dist", "src")), "index")
        return label, "local", "", PluginOrigin(side_loaded=True, node=spec)
    named = re.fullmatch(r"(@[\w.-]+/[\w.-]+|[\w.-]+)(?:@(.*))?", spec.text)
    label, version = named.groups("") if named else ("", spec.text)
    if ":" in version or "/" in version:
        origin = origin_at(version.removeprefix("github:").partition("#")[0], spec)
        return label or origin.address.rpartition("/")[2], origin.address or "local", "", origin
    return label, "npm", version, PluginOrigin(purl("npm", label), node=spec)


def _members(search: PluginSearch, listing: Node | None, shape: type) -> list[Node]:
    if listing and listing.value and not isinstance(listing.value, shape):
        message = f"`{listing.name}` does not list plugins in a known form."
        search.disk.note("unexpected_shape", listing.document.path, message, listing.line)
        return []
    return listing.children() if listing else []


def _subfolders(search: PluginSearch, folder: Path) -> list[Path]:
    return [each for each in search.disk.subfolders(folder) if each.name[0] != "."]


def _project(search: PluginSearch, written: str) -> str:
    folder = search.places.on_disk(written)
    return search.disk.label(folder) if folder else search.paths.resolve(written, ".")


def _if_true(setting: Node | None) -> Node | None:
    return setting if setting and setting.value is True else None


def _modified(path: Path) -> float:
    try:
        return path.lstat().st_mtime
    except OSError:
        return 0


RECORDS: dict[str, Callable[[PluginSearch], Iterator[PluginRecord]]] = {
    "claude-code": _claude_code,
    "claude-desktop": _claude_desktop,
    "codex": _codex,
    "cursor": _cursor,
    "gemini-cli": _gemini,
    "copilot-cli": _copilot,
    "antigravity": _antigravity,
    "kiro": _kiro,
    "opencode": _opencode,
}
