"""Tells quickly whether code could hold a flow. Most cannot, and is never parsed."""

from __future__ import annotations

import re
import string
from collections.abc import Set

_WORD_BYTES = (string.ascii_letters + string.digits).encode()
_SMALL_LETTERS_AND_DIGITS = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256)).lower()

_NETWORK = (
    "curl wget iwr irm webrequest restmethod bitstransfer certutil bitsadmin "
    "mshta msiexec nc ncat netcat socat telnet tcp udp "
    "scp rsync rclone ssh dig nslookup ping mail sendmail gist s3 gsutil openssl mirror push "
    "fetch urlopen urlretrieve request requests httpx aiohttp axios socket net webclient tcpclient tcpsocket fsockopen "
    "httpconnection httpsconnection smtplib dns gethostbyname lwp websocket sendbeacon"
)
_DECODING = "base64 b64decode decode64 frombase64string atob xxd hex fromhex unhexlify fromcharcode rot13 rev x63"
_RUNNING = (
    "sh bash zsh eval exec iex expression system popen subprocess spawn "
    "execsync spawnsync execfile execfilesync pickle "
    "marshal runpy vm scriptblock dup2 pty importlib"
)
_SOURCES = (
    "env environ getenv dotenv tfstate tfvars pem credentials secrets transcript history projects sessions documents "
    "desktop passwd gitconfig clipboard pyperclip imagegrab cookie3 archive "
    "webhook requestbin pipedream pastebin transfer 0x0 gofile catbox oast"
)
# Code is parsed if it has a word of each group of a row.
_TELLING_WORDS = [
    [frozenset(words.split()) for words in row]
    for row in (
        (_NETWORK, f"{_RUNNING} {_SOURCES}"),
        ("http https", "get post import open", f"{_RUNNING} {_SOURCES}"),
        (f"{_NETWORK} https", "function", "new"),
        (_DECODING, f"{_RUNNING} python python3 node function"),
        ("keychain keychains keyrings logins key4 gcloud rsa ed25519 launchagents launchdaemons autostart crontab",),
        (
            "schtasks scheduledtask currentversion sudoers spctl csrutil "
            "setenforce ufw netsh socketfilterfw mppreference",
        ),
        ("wevtutil shred auditd dseditgroup localgroup 4755 hklm",),
        ("etc", "hosts"),
        ("dangerously yolo bypasspermissions powershell pwsh",),
        ("login cookies", "chrome edge brave default"),
        ("security gpg", "password secret export"),
        ("rm rmtree rmsync recurse", "rf fr home homedir expanduser userprofile"),
        ("settings", "claude gemini vscode"),
        ("systemd cron shadow", "etc config"),
        ("startup", "programs"),
        ("hooks", "git"),
    )
]
_HIDDEN_FILE = re.compile(
    r"\.(?<!\w\.)(?:ssh|aws|azure|kube|gnupg|docker|netrc|npmrc|pypirc|pgpass|git-cred|vault-|password-|credentials|codex|"
    r"gemini|gem\b|cargo/c|m2|my\.cnf|config/(?:gh|git|fish|solana)|bash|zsh|zprofile|zlogin|profile|mcp\.json|claude\.json|cursor/)"
)
_NETWORK_WORDS = frozenset(_NETWORK.split())


def plain_words(text: str) -> str:
    """Return a text of the same length, with only its ASCII letters and digits, in lower case."""
    return text.encode("ascii", "replace").translate(_SMALL_LETTERS_AND_DIGITS).decode()


def may_flow(text: str, language: str, words: Set[str] | None = None, *, is_hook: bool = False) -> bool:
    """Tell whether code is worth parsing. `words` are its plain words, if they are at hand."""
    words = set(plain_words(text).split()) if words is None else words
    # A shell runs a download by its name alone, and a hook has something to send from the start.
    if (is_hook or language in ("shell", "powershell")) and not _NETWORK_WORDS.isdisjoint(words):
        return True
    is_telling = any(all(not group.isdisjoint(words) for group in row) for row in _TELLING_WORDS)
    return is_telling or bool(_HIDDEN_FILE.search(text)) or (language == "powershell" and "profile" in words)
