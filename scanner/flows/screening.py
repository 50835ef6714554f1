"""Tells quickly whether code could hold a flow. Most cannot, and is never parsed."""

from __future__ import annotations

import re
import string
from collections.abc import Set
from typing import NamedTuple

_WORD_BYTES = (string.ascii_letters + string.digits).encode()
_SMALL_LETTERS_AND_DIGITS = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256)).lower()


class _Sign(NamedTuple):
    """Words, which are quick to look up, and a pattern that must match too if one of them is common."""

    words: frozenset[str]
    pattern: str

    def is_in(self, text: str, words: Set[str]) -> bool:
        return not self.words.isdisjoint(words) and (not self.pattern or bool(re.search(self.pattern, text)))


def _sign(words: str, pattern: str = "") -> _Sign:
    return _Sign(frozenset(words.split()), pattern)


_NETWORK = (
    _sign("curl wget iwr irm webrequest restmethod bitstransfer certutil bitsadmin mshta msiexec nc ncat netcat socat"),
    _sign("telnet scp rsync rclone nslookup sendmail mailx mutt gsutil urlopen urlretrieve httpx aiohttp axios lwp"),
    _sign("webclient tcpclient tcpsocket fsockopen httpconnection httpsconnection smtplib gethostbyname sendbeacon"),
    _sign(
        "ssh dig ping mail host gist s3",
        r"(?:ssh|dig|ping|mail|host) "
        "(?:[-+\"'$@]|\\S*[.$@])|gist create|s3 (?:cp|sync)",
    ),
    _sign("tcp udp client", r"/dev/(?:tcp|udp)/|s_client"),
    _sign("contents", r"get_contents\(\W{1,2}http"),
    _sign("push", r"push .{0,40}(?:://|@)"),
    _sign("fetch requests socket websocket dns", r"fetch\(|requests\.\w|[sS]ocket[.(]|dns\.\w"),
    _sign(
        "http https net contents", r"(?:https?|net|Net|HTTP)(?:['\"]\))?(?:\.|::)(?i:get|post|req|conn|create|dial|new)"
    ),
)
_RUNS = (
    _sign(
        "subprocess popen execsync spawnsync execfile execfilesync pickle marshal runpy dup2 pty tcpsocket iex "
        "scriptblock"
    ),
    _sign("promisify execa"),
    _sign(
        "eval exec system spawn function vm",
        r"(?:eval|exec|system|spawn|new Function)(?:\(| [$\"'`]| \w+(?:\(|::|$))|\(eval\)|vm\.\w",
    ),
    _sign(
        "sh bash zsh python python3 node import deno",
        r"\| *(?:sudo )?(?:(?:ba|z)?sh|python|node)|sh -[ci]|import\(|run http",
    ),
)
_SOURCES = (
    _sign("dotenv tfstate tfvars transcript transcriptpath pyperclip clipboardy imagegrab cookie3 printenv pbpaste"),
    _sign(
        "environ env getenv",
        r"(?:[eE]nviron|\.env|ENV)\b(?![.\[{](?:get|[A-Z\"'\[]))|getenv\(\)|\.env['\"*]|env \||"
        r"['\"]env['\"]\]|\{ env \}",
    ),
    _sign("token key pat secret", r"(?:AWS|GITHUB|GH|GITLAB|ANTHROPIC|CLAUDE|OPENAI|NPM|STRIPE|SLACK|AZURE|VAULT)_\w+"),
    _sign(
        "history projects documents desktop pem passwd", r"_history|\.claude|\W(?:Documents|Desktop)\W|\.pem|/passwd"
    ),
    _sign("credentials secrets account archive", r"(?:credentials|secrets|account)\.(?:json|ya?ml|toml)|make_archive"),
    _sign(
        "site requestbin pipedream pastebin 0x0 gofile catbox oast", r"://\S*(?:\.site|bin\.|dream|0x0|gofile|box|oast)"
    ),
)
_DECODES = (
    _sign("b64decode decode64 frombase64string atob xxd fromhex unhexlify fromcharcode rot13 rot decompress"),
    _sign("base64 hex rev tr printf", r"base64 -+[dD]|['\"](?:base64|hex)['\"]|_decode|rev\b ?[|)]|(?i:n-za-m)|\\x\d"),
)
_IS_ENOUGH = (
    _sign("keychain keychains keyrings key4 rsa ed25519 launchagents launchdaemons autostart crontab sudoers hklm"),
    _sign("schtasks scheduledtask currentversion spctl csrutil setenforce ufw netsh socketfilterfw mppreference"),
    _sign("wevtutil shred auditd dseditgroup localgroup 4755 stratum cookie3 yolo bypasspermissions"),
    _sign("dangerously powershell pwsh profile", r"--dangerously|(?i:(?:powershell|pwsh)(?:\.exe)?\W{1,4}-|\$profile)"),
    _sign(
        "login logins cookies security gpg", r"Login Data|logins\.json|/Cookies|security (?:dump|find|exp|add)|-secret"
    ),
    _sign(
        "rm rmtree rmsync recurse delete",
        r" -delete|(?:-\w*[rR]\w* +|rm(?:tree|Sync)\(.{0,30})\W?(?:[/~]|\$\{?HOME|home)",
    ),
    _sign("settings", r"(?:claude|gemini|vscode)\W{1,5}settings"),
    _sign("etc systemd startup hooks", r"/etc/(?:cron|shadow|hosts|systemd)|systemd/user|Programs.Startup|\.git/hooks"),
    _sign(
        "ssh aws azure kube gnupg docker netrc npmrc pypirc pgpass credentials "
        "vault password codex gemini gem cargo m2 "
        "cnf config bashrc bash zshrc zshenv zprofile zlogin profile mcp claude cursor wallet",
        r"\.(?<!\w\.)(?:ssh|aws|azure|kube|gnupg|docker/|netrc|npmrc|pypirc|pgpass|git-cred|vault-|password-|credentials|"
        r"codex\W{1,5}(?:auth|config)|gemini/oauth|gem/|cargo/c|m2|my\.cnf|config/(?:gh|git|gcloud|fish|solana)|bash|zsh|"
        r"zprofile|zlogin|profile|mcp\.json|claude\.json|cursor/(?:mcp|hooks|cli))|wallet\.dat",
    ),
)


def plain_words(text: str) -> str:
    """Return a text of the same length, with only its ASCII letters and digits, in lower case."""
    return text.encode("ascii", "replace").translate(_SMALL_LETTERS_AND_DIGITS).decode()


def may_flow(text: str, language: str, words: Set[str] | None = None, *, is_hook: bool = False) -> bool:
    """Tell whether code is worth parsing. `words` are its plain words, if they are at hand."""
    plain = set(plain_words(text).split()) if words is None else words

    def has(signs: tuple[_Sign, ...]) -> bool:
        return any(sign.is_in(text, plain) for sign in signs)

    # A shell runs a download by its name alone, and a hook has something to send from the start.
    if language in ("shell", "powershell") or is_hook:
        return has(_NETWORK) or has(_IS_ENOUGH) or has(_DECODES) or (is_hook and "://" in text)
    reaches_out = "://" in text or has(_NETWORK)
    return has(_IS_ENOUGH) or ((reaches_out or has(_DECODES)) and has(_RUNS)) or (reaches_out and has(_SOURCES))
