"""Desktop applications, and the web apps that browsers install.

Tells which product an application is. Its name alone may be another's, or may have changed.

Products are called as in `Installed.apps`: by the application's name or, for an installed web app, by its host.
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


def folded(name: str) -> str:
    """`LM Studio`, `lm-studio` and `LM_Studio` are one name."""
    return re.sub(r"[\s._-]", "", name.lower())


def product_of(name: str, identifier: str = "") -> str:
    """Folded; empty if nothing tells."""
    if known := _PRODUCTS.get(identifier.lower()):
        return folded(known)
    return "" if folded(name) in _SHARED_NAMES else folded(name)


def web_app_of(title: str, address: str = "") -> str:
    host = address.split("://")[-1].partition("/")[0].removeprefix("www.") or _HOSTS.get(folded(title), "")
    return folded(host) if "." in host else ""


_Found = Iterator[tuple[str, InstalledCopy]]

_WINDOWS_FOLDERS = ("LOCAL/Programs", "/Program Files", "/Program Files (x86)")
# These hold programs, and are none themselves.
_MAKERS_FOLDERS = ("LOCAL/Perplexity", "/Program Files/Perplexity")


def applications(shelves: FolderIndex, os: str, wanted: Collection[str]) -> _Found:
    """By folded name."""
    search = {"linux": _on_linux, "macos": _on_macos, "windows": _on_windows}[os]
    return search(shelves, frozenset(wanted))


def _on_macos(shelves: FolderIndex, wanted: frozenset[str]) -> _Found:
    starts = tuple(wanted)
    # A web app has whatever name its user gave it, so each of the user's few bundles is opened.
    own = shelves.on("~/Applications", "~/Applications/*Apps.localized")
    likely = [
        path for path in shelves.on("/Applications", "/Applications/Setapp") if folded(path.stem).startswith(starts)
    ]
    for bundle in (path for path in (*own, *likely) if path.suffix == ".app" and shelves.leads_somewhere(path)):
        yield _bundled(bundle, _bundle_info(shelves, bundle) if shelves.reaches(bundle) else {})


def _bundled(bundle: Path, info: dict[str, object]) -> tuple[str, InstalledCopy]:
    manifest = info.get("Manifest")
    start = manifest.get("start_url") if isinstance(manifest, dict) else info.get("CrAppModeShortcutURL")
    identifier, address = (each if isinstance(each, str) else "" for each in (info.get("CFBundleIdentifier"), start))
    if address or identifier.startswith("com.apple.Safari.WebApp"):
        return web_app_of(bundle.stem, address), InstalledCopy(bundle)
    return product_of(bundle.stem, identifier), InstalledCopy(
        bundle, as_version(info.get("CFBundleShortVersionString"))
    )


def _bundle_info(shelves: FolderIndex, bundle: Path) -> dict[str, object]:
    path = bundle / "Contents/Info.plist"
    content = shelves.disk.read(path, MAX_MANIFEST_BYTES)
    try:
        return plist_members(content) if content else {}
    except UnreadableError as error:
        shelves.disk.note(error.code, shelves.disk.label(path), str(error))
        return {}


def _on_windows(shelves: FolderIndex, wanted: frozenset[str]) -> _Found:
    makers = [folder for pattern in _MAKERS_FOLDERS for folder in shelves.matching(pattern)]
    for folder in shelves.on(*_WINDOWS_FOLDERS, *_MAKERS_FOLDERS):
        product = product_of(folder.name, f"{folder.parent.name}/{folder.name}")
        if product in wanted and folder not in makers and (shelves.names(folder) or not shelves.reaches(folder)):
            yield product, InstalledCopy(folder, _electron_version(shelves, folder))
    for folder in shelves.on("LOCAL/Packages"):
        package = folder.name.rpartition("_")[0]
        site = re.fullmatch(r"(.+)-[0-9A-F]{1,8}", package)  # as Edge registers a web app
        yield (site and web_app_of("", site[1])) or product_of(package, package), InstalledCopy(folder)
    for shortcut in shelves.on("APP/Microsoft/Windows/Start Menu/Programs/* Apps"):
        yield web_app_of(shortcut.stem), InstalledCopy(shortcut)


def _on_linux(shelves: FolderIndex, wanted: frozenset[str]) -> _Found:
    yield from _desktop_entries(shelves, wanted)
    for folder in shelves.on("LOCAL/flatpak/app", "/var/lib/flatpak/app"):
        if (product := product_of(folder.name.rpartition(".")[2], folder.name)) in wanted:
            notes = shelves.text(folder / f"current/active/files/share/metainfo/{folder.name}.metainfo.xml")
            yield (
                product,
                InstalledCopy(folder, _version_at(r"<release\s[^<>]{0,200}?\bversion=\"([^\"]{1,64})", notes)),
            )
    for folder in shelves.on("/snap"):
        if (product := product_of(folder.name, folder.name)) in wanted:
            manifest = shelves.text(folder / "current/meta/snap.yaml")
            yield product, InstalledCopy(folder, _version_at(r"(?m)^version: ['\"]?([^\s'\"]+)", manifest))
    for image in shelves.on("~/Applications", "~/AppImages"):
        if image.suffix.lower() == ".appimage":
            yield (
                product_of(re.split(r"[-_](?:v?\d|x86|linux)", image.stem)[0]),
                InstalledCopy(image, version_in(image.stem)),
            )


def _desktop_entries(shelves: FolderIndex, wanted: frozenset[str]) -> _Found:
    # Browsers and AppImage tools give the user's entries random names, so each of those is opened.
    own = shelves.on("LOCAL/applications")
    system = shelves.on("/usr/share/applications", "/usr/local/share/applications")
    for path in (*own, *(path for path in system if _named_by(path) in wanted)):
        if path.suffix == ".desktop" and shelves.leads_somewhere(path):
            yield from _launched_by(shelves, path, wanted)


def _named_by(entry: Path) -> str:
    return product_of(entry.stem.rpartition(".")[2], entry.stem)


def _launched_by(shelves: FolderIndex, path: Path, wanted: frozenset[str]) -> _Found:
    entry = _desktop_entry(shelves.text(path))
    title, command = entry.get("Name", ""), entry.get("Exec", "")
    if entry.get("Hidden") == "true":  # the specification's word for deleted
        return
    if site := re.search(r"--app-id=|https?://[^\s\"']+", command):
        yield web_app_of(title, site[0].removeprefix("--app-id=")), InstalledCopy(path)
    elif (product := _named_by(path)) in wanted or (product := product_of(title)) in wanted:
        yield product, InstalledCopy(path, as_version(entry.get("X-AppImage-Version")))
        for folder in shelves.matching(f"/usr/share/{path.stem}") if re.fullmatch(r"[\w-]+", path.stem) else ():
            yield product, InstalledCopy(folder, _electron_version(shelves, folder))


def _desktop_entry(text: str) -> dict[str, str]:
    group = text.partition("[Desktop Entry]")[2].partition("\n[")[0]
    return {key.strip(): value.strip() for key, _, value in (line.partition("=") for line in group.split("\n"))}


def _electron_version(shelves: FolderIndex, folder: Path) -> str:
    """The manifest of an editor built on VS Code may hold that editor's version, and `product.json` its own."""
    # VS Code on Windows keeps its files in a folder that is named after the commit.
    commits = [folder / name for name in shelves.names(folder) if re.fullmatch(r"[0-9a-f]{10}", name)]
    versions = []
    for app in (each / "resources/app" for each in (folder, *commits)):
        own = map(shelves.members(app / "product.json").get, ("windsurfVersion", "ideVersion", "appVersion"))
        versions.append(
            as_version(next(filter(None, own), None) or shelves.members(app / "package.json").get("version"))
        )
    return max(versions, key=recency)


def _version_at(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    return as_version(match[1]) if match else ""
