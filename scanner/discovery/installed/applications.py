"""Finds desktop applications, and the web apps that browsers install.

Products are called as in `InstallSigns.apps`: by the application's name or, for a web app, by its host. A name alone
may be another product's, or may have changed, so identifiers come first.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from scanner.discovery.installed.copies import MAX_MANIFEST_BYTES, FolderIndex, InstalledCopy
from scanner.files.plist import plist_members
from scanner.files.syntax import UnreadableError
from scanner.normalise.versions import as_version, recency, version_in

# Bundle ids, the ids of desktop entries, Flatpaks and snaps, Store packages, and Windows folders with their parent.
_IDS = {
    "AnythingLLM": ("programs/anythingllm-desktop", "anythingllmdesktop"),
    "BrowserOS": ("com.browseros.browseros",),
    "ChatGPT": ("com.openai.chat", "openai.chatgpt-desktop"),
    "ChatGPT Atlas": ("com.openai.atlas",),
    "Claude": ("com.anthropic.claudefordesktop", "claude-desktop"),
    "Codex": ("com.openai.codex", "openai.codex"),
    "Comet": ("ai.perplexity.comet", "perplexity/comet"),
    "Copilot": ("com.microsoft.copilot-mac", "microsoft.copilot"),
    "Cursor": ("com.todesktop.230313mzl4w4u92",),
    "Dia": ("company.thebrowser.dia",),
    "Gemini": ("com.google.geminimacos",),
    "GPT4All": ("io.gpt4all.gpt4all",),
    "Jan": ("jan.ai.app", "ai.jan.jan"),
    "LM Studio": ("ai.elementlabs.lmstudio",),
    "Microsoft 365 Copilot": ("com.microsoft.m365copilot", "microsoft.microsoftofficehub"),
    "Opera Neon": ("com.operasoftware.operaneon", "com.operasoftware.operaneondeveloper"),
    "Visual Studio Code": (
        "com.microsoft.vscode",
        "com.visualstudio.code",
        "code",
        *(f"{folder}/microsoft vs code" for folder in ("programs", "program files")),
    ),
    "Warp": ("dev.warp.warp-stable", "dev.warp.warp", "programs/warp", "program files/warp"),
    "Zed": ("dev.zed.zed", "dev.zed.zed-preview"),
}
_PRODUCTS = {each: product for product, ids in _IDS.items() for each in ids}
# Unrelated programs go by these too, such as a diagram editor, a duplicate finder and a budget planner.
_SHARED_NAMES = ("chatgpt", "code", "codex", "comet", "copilot", "dia", "gemini", "warp")
# Outside macOS, the shortcut of a web app holds only its title.
_HOSTS = {
    "chatgpt": "chatgpt.com",
    "claude": "claude.ai",
    "copilot": "copilot.microsoft.com",
    "devin": "app.devin.ai",
    "gemini": "gemini.google.com",
    "glean": "app.glean.com",
    "googlegemini": "gemini.google.com",
    "manus": "manus.im",
    "microsoft365copilot": "m365.cloud.microsoft",
    "microsoftcopilot": "copilot.microsoft.com",
    "perplexity": "perplexity.ai",
}

_Found = Iterator[tuple[str, InstalledCopy]]

_WINDOWS_FOLDERS = ("LOCAL/Programs", "/Program Files", "/Program Files (x86)")
# These hold programs, and are none themselves.
_MAKERS_FOLDERS = ("LOCAL/Perplexity", "/Program Files/Perplexity")


def applications(index: FolderIndex, os: str, wanted: Collection[str]) -> _Found:
    """Find the wanted applications, each with its folded name."""
    search = {"linux": _on_linux, "macos": _on_macos, "windows": _on_windows}[os]
    return search(index, frozenset(wanted))


def folded(name: str) -> str:
    """Fold a name, so that `LM Studio`, `lm-studio` and `LM_Studio` are one."""
    return re.sub(r"[\s._-]", "", name.lower())


def _product_of(name: str, identifier: str = "") -> str:
    """Return the folded name of the product that an application is, or "" if nothing tells."""
    if known := _PRODUCTS.get(identifier.lower()):
        return folded(known)
    return "" if folded(name) in _SHARED_NAMES else folded(name)


def _web_app_of(title: str, address: str = "") -> str:
    host = address.split("://")[-1].partition("/")[0].removeprefix("www.") or _HOSTS.get(folded(title), "")
    return folded(host) if "." in host else ""


def _on_macos(index: FolderIndex, wanted: frozenset[str]) -> _Found:
    starts = tuple(wanted)
    # A web app has whatever name its user gave it, so each of the user's few bundles is opened.
    own = index.on("~/Applications", "~/Applications/*Apps.localized")
    likely = [
        path for path in index.on("/Applications", "/Applications/Setapp") if folded(path.stem).startswith(starts)
    ]
    for bundle in (path for path in (*own, *likely) if path.suffix == ".app" and index.leads_somewhere(path)):
        yield _bundled(bundle, _bundle_info(index, bundle) if index.reaches(bundle) else {})


def _bundled(bundle: Path, info: dict[str, object]) -> tuple[str, InstalledCopy]:
    manifest = info.get("Manifest")
    start = manifest.get("start_url") if isinstance(manifest, dict) else info.get("CrAppModeShortcutURL")
    identifier, address = (each if isinstance(each, str) else "" for each in (info.get("CFBundleIdentifier"), start))
    if address or identifier.startswith("com.apple.Safari.WebApp"):
        return _web_app_of(bundle.stem, address), InstalledCopy(bundle)
    return _product_of(bundle.stem, identifier), InstalledCopy(
        bundle, as_version(info.get("CFBundleShortVersionString"))
    )


def _bundle_info(index: FolderIndex, bundle: Path) -> dict[str, object]:
    path = bundle / "Contents/Info.plist"
    content = index.disk.read(path, MAX_MANIFEST_BYTES)
    try:
        return plist_members(content) if content else {}
    except UnreadableError as error:
        index.disk.note(error.code, index.disk.label(path), str(error))
        return {}


def _on_windows(index: FolderIndex, wanted: frozenset[str]) -> _Found:
    makers = [folder for pattern in _MAKERS_FOLDERS for folder in index.matching(pattern)]
    for folder in index.on(*_WINDOWS_FOLDERS, *_MAKERS_FOLDERS):
        product = _product_of(folder.name, f"{folder.parent.name}/{folder.name}")
        if product in wanted and folder not in makers and (index.names(folder) or not index.reaches(folder)):
            yield product, InstalledCopy(folder, _electron_version(index, folder))
    for folder in index.on("LOCAL/Packages"):
        package = folder.name.rpartition("_")[0]
        site = re.fullmatch(r"(.+)-[0-9A-F]{1,8}", package)  # as Edge registers a web app
        yield (site and _web_app_of("", site[1])) or _product_of(package, package), InstalledCopy(folder)
    for shortcut in index.on("APP/Microsoft/Windows/Start Menu/Programs/* Apps"):
        yield _web_app_of(shortcut.stem), InstalledCopy(shortcut)


def _on_linux(index: FolderIndex, wanted: frozenset[str]) -> _Found:
    yield from _desktop_entries(index, wanted)
    for folder in index.on("LOCAL/flatpak/app", "/var/lib/flatpak/app"):
        if (product := _product_of(folder.name.rpartition(".")[2], folder.name)) in wanted:
            notes = index.text(folder / f"current/active/files/share/metainfo/{folder.name}.metainfo.xml")
            yield (
                product,
                InstalledCopy(folder, _version_at(r"<release\s[^<>]{0,200}?\bversion=\"([^\"]{1,64})", notes)),
            )
    for folder in index.on("/snap"):
        if (product := _product_of(folder.name, folder.name)) in wanted:
            manifest = index.text(folder / "current/meta/snap.yaml")
            yield product, InstalledCopy(folder, _version_at(r"(?m)^version: ['\"]?([^\s'\"]+)", manifest))
    for image in index.on("~/Applications", "~/AppImages"):
        if image.suffix.lower() == ".appimage":
            yield (
                _product_of(re.split(r"[-_](?:v?\d|x86|linux)", image.stem)[0]),
                InstalledCopy(image, version_in(image.stem)),
            )


def _desktop_entries(index: FolderIndex, wanted: frozenset[str]) -> _Found:
    # Browsers and AppImage tools give the user's entries random names, so each of those is opened.
    own = index.on("LOCAL/applications")
    system = index.on("/usr/share/applications", "/usr/local/share/applications")
    for path in (*own, *(path for path in system if _named_by(path) in wanted)):
        if path.suffix == ".desktop" and index.leads_somewhere(path):
            yield from _launched_by(index, path, wanted)


def _named_by(entry: Path) -> str:
    return _product_of(entry.stem.rpartition(".")[2], entry.stem)


def _launched_by(index: FolderIndex, path: Path, wanted: frozenset[str]) -> _Found:
    entry = _desktop_entry(index.text(path))
    title, command = entry.get("Name", ""), entry.get("Exec", "")
    if entry.get("Hidden") == "true":  # the specification's word for deleted
        return
    if site := re.search(r"--app-id=|https?://[^\s\"']+", command):
        yield _web_app_of(title, site[0].removeprefix("--app-id=")), InstalledCopy(path)
    elif (product := _named_by(path)) in wanted or (product := _product_of(title)) in wanted:
        yield product, InstalledCopy(path, as_version(entry.get("X-AppImage-Version")))
        for folder in index.matching(f"/usr/share/{path.stem}") if re.fullmatch(r"[\w-]+", path.stem) else ():
            yield product, InstalledCopy(folder, _electron_version(index, folder))


def _desktop_entry(text: str) -> dict[str, str]:
    group = text.partition("[Desktop Entry]")[2].partition("\n[")[0]
    return {key.strip(): value.strip() for key, _, value in (line.partition("=") for line in group.split("\n"))}


def _electron_version(index: FolderIndex, folder: Path) -> str:
    """Read an Electron application's version. In a fork of VS Code, the manifest may hold VS Code's instead."""
    # VS Code on Windows keeps its files in a folder that is named after the commit.
    commits = [folder / name for name in index.names(folder) if re.fullmatch(r"[0-9a-f]{10}", name)]
    versions = []
    for app in (each / "resources/app" for each in (folder, *commits)):
        own = map(index.members(app / "product.json").get, ("windsurfVersion", "ideVersion", "appVersion"))
        versions.append(as_version(next(filter(None, own), None) or index.members(app / "package.json").get("version")))
    return max(versions, key=recency)


def _version_at(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    return as_version(match[1]) if match else ""
