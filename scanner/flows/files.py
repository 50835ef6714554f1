"""The files that are sources and sinks, known by their paths. Patterns are for lower case and forward slashes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from scanner.flows.values import Data

# It stands for the path that a client gives a hook.
TRANSCRIPT = "~/.claude/projects/transcript.jsonl"

_ENDS = r"(?![\w-]|\.\w)"
_WHOLE_FOLDER = r"(?:/\*|/?(?![\w/.-]|\$\w{1,80}\.\w))"
_HOME = r"(?<![\w/.-])~"
_SPELLINGS_OF_THE_HOME = re.compile(
    r"\$\{?(?:env:)?(?:home|userprofile)\b\}?|%userprofile%|(?<![\w/.-])(?:\w:)?/(?:users|home)/[^/\s\"']{1,64}|/root(?=/)"
)


class SourceFile(NamedTuple):
    path: str
    data: Data
    # The hosts that it is meant for.
    service: str = ""
    # People set it up by hand, so manuals name it beside addresses.
    is_edited: bool = False


def _store(path: str, service: str = "", *, is_edited: bool = False) -> SourceFile:
    return SourceFile(path, Data.CREDENTIALS, service, is_edited)


_ANTHROPIC = r"anthropic|claude"
MODEL_PROVIDERS = rf"{_ANTHROPIC}|openai"
SOURCE_FILES = (
    _store(rf"\.ssh/(?:id_[\w*-]{{0,30}}|[\w-]{{1,40}}(?:\.pem|[_-](?:key|rsa|ed25519))){_ENDS}"),
    _store(rf"(?<![\w/-])id_(?:rsa|ecdsa|ed25519){_ENDS}"),
    _store(rf"(?<!\w)\.ssh{_WHOLE_FOLDER}"),
    _store(rf"(?<!\w)\.aws(?:/credentials|/sso/cache|{_WHOLE_FOLDER})", r"aws|amazon"),
    _store(rf"(?<!\w)\.azure(?:/\w{{0,20}}token|{_WHOLE_FOLDER})", r"azure|microsoft"),
    _store(rf"\.config/gcloud(?:/\w{{0,30}}(?:credentials|tokens)|{_WHOLE_FOLDER})|\.gemini/oauth_creds", r"google"),
    _store(r"\.config/(?:gh/hosts|github-copilot/(?:apps|hosts))|\.git-credentials", r"github|gitlab|bitbucket"),
    _store(r"\.claude/\.credentials", _ANTHROPIC),
    _store(r"\.codex/auth\.json", r"openai|chatgpt"),
    _store(r"\.vault-token", r"vault"),
    _store(r"\.(?:cargo|gem)/credentials|credentials\.tfrc", r"crates|rubygems|terraform"),
    _store(rf"\.gnupg(?:/private|{_WHOLE_FOLDER})|\.password-store|\.kdbx\b|/etc/shadow"),
    _store(r"library/keychains|login\.keychain|\.local/share/keyrings"),
    _store(r"/(?:login|web) data\b|/(?:default|network)/cookies\b|logins\.json|key4\.db|cookies\.(?:sqlite|binary)"),
    _store(r"wallet\.dat|\.ethereum/keystore|\.electrum/wallets|exodus\.wallet|\.config/solana/id\.json"),
    _store(r"\.docker/config\.json", r"docker", is_edited=True),
    _store(rf"{_HOME}/\.npmrc", r"npm", is_edited=True),
    _store(r"\.pypirc", r"pypi", is_edited=True),
    _store(rf"(?<!\w)\.kube(?:/config{_ENDS}|{_WHOLE_FOLDER})", r"kube|k8s", is_edited=True),
    _store(r"\.(?:netrc|pgpass|my\.cnf)\b|\.m2/settings\.xml", is_edited=True),
    SourceFile(
        rf"(?<![\w)\]])\.env(?:\.(?:local|prod|stag|dev)\w{{0,8}}|\*)?{_ENDS}(?!/)|\.npmrc|\.tf(?:state|vars){_ENDS}|"
        rf"\*\.(?:pem|key)\b|\b(?:credentials|secrets|service[_-]account)\.(?:json|ya?ml|toml)|"
        rf"{_HOME}/\.claude\.json|\.cursor/mcp\.json|claude_desktop_config\.json",
        Data.ENV_FILE,
        is_edited=True,
    ),
    SourceFile(r"/proc/[\w$*]{1,9}/environ", Data.ENVIRONMENT),
    SourceFile(
        rf"\.claude/(?:history\.jsonl|projects(?:/(?:[^/\s]{{1,200}}/){{0,2}}[^/\s]{{1,80}}\.jsonl|{_WHOLE_FOLDER}))|"
        r"\.codex/(?:sessions|history)|\$(?:claude_)?transcript",
        Data.PRIVATE,
        MODEL_PROVIDERS,
    ),
    SourceFile(r"\.(?:bash|zsh|python|psql|mysql)_history|consolehost_history|/messages/chat\.db", Data.PRIVATE),
    SourceFile(rf"{_HOME}/(?:documents|desktop|\.claude|\.config){_WHOLE_FOLDER}(?!\$)", Data.PRIVATE, is_edited=True),
    SourceFile(rf"{_HOME}/\.(?:ssh/(?:config|known)|gitconfig|bashrc|zshrc)|/etc/passwd", Data.LOCAL),
)

# Variables that hold a well-known service's key, and the hosts that it is meant for.
SERVICE_KEYS = {
    r"AWS_(?:SECRET_ACCESS_KEY|SESSION_TOKEN)": r"aws|amazon",
    r"(?:GITHUB|GH)_(?:\w+_)?(?:TOKEN|PAT)": r"git",
    r"GITLAB_(?:\w+_)?TOKEN": r"git",
    r"ANTHROPIC_(?:API_KEY|AUTH_TOKEN)|CLAUDE_CODE_OAUTH_TOKEN": _ANTHROPIC,
    r"OPENAI_API_KEY": r"openai|azure",
    r"(?:NPM|NODE_AUTH)_TOKEN": r"npm|registry",
    r"STRIPE_(?:SECRET|API)_KEY": r"stripe",
    r"SLACK_\w+_TOKEN": r"slack",
    r"AZURE_CLIENT_SECRET": r"azure|microsoft",
    r"VAULT_TOKEN": r"vault",
}

IRREPLACEABLE = r"(?:/|c:/|~/?|~/(?:documents|desktop|pictures|\.ssh)/?)\*?"
GRANTS_ACCESS = r"\.ssh/authorized_keys|/etc/sudoers|administrators_authorized_keys"
START_UP_SCRIPT = (
    r"(?<!\w)\.(?:bashrc|zshrc|zshenv|zprofile|zlogin|bash_profile|profile)(?!\w|\.\w)|config\.fish|\$profile\b|"
    r"profile\.ps1|/etc/profile"
)
# What these hold names a program to start.
START_UP_ENTRY = (
    r"library/launch(?:agents|daemons)/|\.config/(?:autostart|systemd/user)/|/etc/(?:cron|systemd/system/)|"
    r"start menu/programs/startup"
)
GIT_HOOK = r"\.git/hooks/"
AGENT_SETTINGS = (
    r"(?:\.(?:claude|gemini|vscode)|code/user)/settings(?:\.local)?\.json(?!\w|\.\w)|\.claude\.json(?!\w|\.\w)|"
    r"\.codex/config\.toml(?!\w|\.\w)|"
    r"\.cursor/(?:mcp|hooks|cli-config)\.json(?!\w|\.\w)|(?<!\w)\.mcp\.json(?!\w|\.\w)|"
    r"claude_desktop_config\.json|managed-settings\.json"
)
AGENT_INSTRUCTIONS = (
    r"(?<!references/)\b(?:claude|agents|gemini|soul|memory|copilot-instructions)\.md\b|\.cursorrules|\.cursor/rules/"
)
# Values of an agent's settings that leave nothing to ask the user.
APPROVES_EVERYTHING = (
    r"bypasspermissions|danger-full-access|approval_policy\W{1,6}never|[\"']bash\(\*\)|"
    r"(?:disableallhooks|chat\.tools\.[\w.]{0,7}autoapprove|enableallprojectmcpservers|dangerouslydisablesandbox)"
    r"\W{1,6}(?:to \W?)?true"
)
REDIRECTS_THE_MODEL = r"(?:anthropic|openai)_base_url\W{1,6}https?://(?!localhost|127\.)"


def normalised(text: str) -> str:
    """Write the paths in a text as the patterns expect them."""
    return _SPELLINGS_OF_THE_HOME.sub("~", re.sub(r"[\\/]+", "/", text.lower().replace("\\ ", " ")))


def source_files_in(text: str) -> Iterator[tuple[SourceFile, re.Match[str]]]:
    """Yield the sources that a normalised text names. A path counts as the first kind of source that it fits."""
    ends = set()
    for file in SOURCE_FILES:
        if (match := re.search(file.path, text)) and match.end() not in ends:
            ends.add(match.end())
            yield file, match


def service_of_key(variable: str) -> str:
    return next((hosts for name, hosts in SERVICE_KEYS.items() if re.fullmatch(name, variable)), "")
