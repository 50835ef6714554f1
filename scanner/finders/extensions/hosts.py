"""The browsers and IDE families that hold extensions. VS Code and its forks are clients, with rows of their own."""

from __future__ import annotations

from typing import NamedTuple


class ExtensionHost(NamedTuple):
    id: str
    name: str
    # `chromium`, `firefox` or `jetbrains`: how it keeps its extensions.
    family: str
    # The folders that hold its profiles or, for an IDE, a folder for each product and version.
    linux: tuple[str, ...] = ()
    macos: tuple[str, ...] = ()
    windows: tuple[str, ...] = ()

    def folders(self, os: str) -> tuple[str, ...]:
        return {"linux": self.linux, "macos": self.macos, "windows": self.windows}[os]


def _channels(pattern: str, *channels: str) -> tuple[str, ...]:
    return tuple(map(pattern.format, ("", *channels)))


HOSTS = (
    ExtensionHost(
        "chrome",
        "Chrome",
        "chromium",
        linux=(
            *_channels("APP/google-chrome{}", "-beta", "-unstable", "-canary", "-for-testing"),
            "~/.var/app/com.google.Chrome/config/google-chrome",
            "~/.var/app/com.google.ChromeDev/config/google-chrome-unstable",
        ),
        macos=_channels("APP/Google/Chrome{}", " Beta", " Dev", " Canary", " for Testing"),
        windows=_channels("LOCAL/Google/Chrome{}/User Data", " Beta", " Dev", " SxS", " for Testing"),
    ),
    ExtensionHost(
        "chromium",
        "Chromium",
        "chromium",
        linux=(
            "APP/chromium",
            "~/snap/chromium/common/chromium",
            "~/.var/app/org.chromium.Chromium/config/chromium",
            "~/.var/app/io.github.ungoogled_software.ungoogled_chromium/config/chromium",
        ),
        macos=("APP/Chromium",),
        windows=("LOCAL/Chromium/User Data",),
    ),
    ExtensionHost(
        "edge",
        "Edge",
        "chromium",
        linux=(
            *_channels("APP/microsoft-edge{}", "-beta", "-dev"),
            "~/.var/app/com.microsoft.Edge/config/microsoft-edge",
        ),
        macos=_channels("APP/Microsoft Edge{}", " Beta", " Dev", " Canary"),
        windows=_channels("LOCAL/Microsoft/Edge{}/User Data", " Beta", " Dev", " SxS"),
    ),
    ExtensionHost(
        "brave",
        "Brave",
        "chromium",
        linux=(
            "APP/BraveSoftware/Brave-*",
            "~/snap/brave/current/.config/BraveSoftware/Brave-*",
            "~/.var/app/com.brave.Browser/config/BraveSoftware/Brave-*",
        ),
        macos=("APP/BraveSoftware/Brave-*",),
        windows=("LOCAL/BraveSoftware/Brave-*/User Data",),
    ),
    ExtensionHost(
        "vivaldi",
        "Vivaldi",
        "chromium",
        linux=(
            *_channels("APP/vivaldi{}", "-snapshot"),
            "~/snap/vivaldi/current/.config/vivaldi",
            "~/.var/app/com.vivaldi.Vivaldi/config/vivaldi",
        ),
        macos=_channels("APP/Vivaldi{}", " Snapshot"),
        windows=("LOCAL/Vivaldi/User Data",),
    ),
    ExtensionHost(
        "opera",
        "Opera",
        "chromium",
        linux=(
            *_channels("APP/opera{}", "-beta", "-developer", "-gx"),
            "~/snap/opera/current/.config/opera",
            "~/.var/app/com.opera.Opera/config/opera",
        ),
        macos=_channels("APP/com.operasoftware.Opera{}", "Next", "Developer", "GX", "Air", "Neon"),
        windows=("APP/Opera Software/Opera *",),
    ),
    ExtensionHost(
        "arc",
        "Arc",
        "chromium",
        macos=("APP/Arc/User Data",),
        windows=("LOCAL/Packages/TheBrowserCompany.Arc_*/LocalCache/Local/Arc/User Data",),
    ),
    ExtensionHost("comet", "Comet", "chromium", macos=("APP/Comet",), windows=("LOCAL/Perplexity/Comet/User Data",)),
    ExtensionHost("dia", "Dia", "chromium", macos=("APP/Dia/User Data",)),
    ExtensionHost("chatgpt-atlas", "ChatGPT Atlas", "chromium", macos=("APP/com.openai.atlas/browser-data/host",)),
    ExtensionHost(
        "browseros",
        "BrowserOS",
        "chromium",
        linux=("APP/browser-os",),
        macos=("APP/BrowserOS",),
        windows=("LOCAL/BrowserOS/BrowserOS/User Data",),
    ),
    ExtensionHost(
        "helium",
        "Helium",
        "chromium",
        linux=("APP/net.imput.helium",),
        macos=("APP/net.imput.helium",),
        windows=("LOCAL/imput/Helium/User Data",),
    ),
    ExtensionHost(
        "firefox",
        "Firefox",
        "firefox",
        linux=(
            "~/.mozilla/firefox",
            "~/.mozilla/firefox-esr",
            "APP/mozilla/firefox",
            "~/snap/firefox/common/.mozilla/firefox",
            "~/.var/app/org.mozilla.firefox/.mozilla/firefox",
            "~/.var/app/org.mozilla.firefox/config/mozilla/firefox",
        ),
        macos=("APP/Firefox",),
        windows=("APP/Mozilla/Firefox", "LOCAL/Packages/Mozilla.Firefox_*/LocalCache/Roaming/Mozilla/Firefox"),
    ),
    ExtensionHost(
        "librewolf",
        "LibreWolf",
        "firefox",
        linux=("~/.librewolf", "~/.var/app/io.gitlab.librewolf-community/.librewolf"),
        macos=("APP/librewolf",),
        windows=("APP/librewolf",),
    ),
    ExtensionHost(
        "zen",
        "Zen",
        "firefox",
        linux=("~/.zen", "APP/zen", "~/.var/app/app.zen_browser.zen/.zen"),
        macos=("APP/zen",),
        windows=("APP/zen",),
    ),
    ExtensionHost(
        "jetbrains",
        "JetBrains IDEs",
        "jetbrains",
        linux=(
            "APP/JetBrains",
            "LOCAL/JetBrains",
            "~/.var/app/com.jetbrains.*/config/JetBrains",
            "~/.var/app/com.jetbrains.*/data/JetBrains",
        ),
        macos=("APP/JetBrains",),
        windows=("APP/JetBrains",),
    ),
    ExtensionHost(
        "android-studio",
        "Android Studio",
        "jetbrains",
        linux=(
            "APP/Google",
            "LOCAL/Google",
            "~/.var/app/com.google.AndroidStudio/config/Google",
            "~/.var/app/com.google.AndroidStudio/data/Google",
        ),
        macos=("APP/Google",),
        windows=("APP/Google",),
    ),
)
