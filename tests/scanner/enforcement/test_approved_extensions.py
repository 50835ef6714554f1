"""Approved only for extensions, which stands for the console's blocks and leaves all other extensions alone."""

import plistlib
from dataclasses import replace

from tests.scanner.enforcement.guarding import guard
from tests.scanner.enforcement.laptops import CHROME, EXTENSION_ID, EXTENSIONS, VSCODE, WITH_EXTENSIONS

EMPTY_CHROME = {".config/google-chrome/Default/Preferences": {}}


def test_a_browser_with_no_ai_extension_is_concerned_and_blocks_only_by_id(laptop):
    home = EMPTY_CHROME | {".config/vivaldi/Default/Preferences": {}, "snap/chromium/common/chromium/Default/x": ""}
    states = guard(laptop, "browser_extension", *EXTENSIONS, home=home)

    assert states == {"chrome": "enforced", "chromium": "not_enforceable", "vivaldi": "not_enforceable"}
    assert laptop.read(f"{CHROME}/0-fleetlens.json")["ExtensionInstallBlocklist"] == [EXTENSION_ID]


def test_a_policy_that_installs_an_unapproved_extension_overrides_it(laptop):
    company = {f"{CHROME}/it.json": {"ExtensionInstallForcelist": [EXTENSION_ID]}}
    states = guard(laptop, "browser_extension", *EXTENSIONS, home=WITH_EXTENSIONS, root=company)
    assert states == {"chrome": "overridden", "firefox": "enforced"}


def test_vscode_goes_on_allowing_all_other_extensions(laptop):
    assert guard(laptop, "ide_extension", *EXTENSIONS, home=WITH_EXTENSIONS) == {"vscode": "enforced"}
    assert laptop.read(VSCODE) == {"AllowedExtensions": '{"*": true, "acme.helper": false}'}


def test_on_macos_only_a_profile_that_holds_every_block_proves_it(laptop):
    laptop.target = replace(laptop.target, os="macos")
    home = {"Library/Application Support/Google/Chrome/Default/Preferences": {}}
    profile = {
        "Library/Managed Preferences/com.google.Chrome.plist": plistlib.dumps(
            {"ExtensionInstallBlocklist": [EXTENSION_ID]}
        )
    }
    another = replace(EXTENSIONS[0], identity=f"pkg:chrome-extension/{'a' * 32}")

    assert guard(laptop, "browser_extension", *EXTENSIONS, home=home) == {"chrome": "not_enforceable"}
    assert guard(laptop, "browser_extension", *EXTENSIONS, root=profile) == {"chrome": "enforced"}
    assert guard(laptop, "browser_extension", *EXTENSIONS, another) == {"chrome": "not_enforceable"}
