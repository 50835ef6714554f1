"""The addresses that data is sent to or fetched from."""

from __future__ import annotations

import re
from typing import NamedTuple

from scanner.flows.values import CARRIED
from scanner.normalise.endpoints import Endpoint

URL = r"\b(?:https?|s?ftps?|wss?|s3|gs|rtmp|smb|tcp)://[^\s\"'`<>()|;,\u3000-\u303f\uff00-\uffef]+"
BARE_HOST = r"(?:[\w-]{1,63}\.){1,6}[a-z]{2,24}|\d{1,3}(?:\.\d{1,3}){3}|localhost"
# Where a project is kept, or is deployed to.
PROJECT_HOSTS = r"github|gitlab|bitbucket|codeberg|heroku|huggingface|azure|amazon|google|netlify|vercel|cloudflare"

_DROP_SITE = (
    r"(?:.+\.)?(?:webhook\.site|requestbin\.\w+|m\.pipedream\.net|requestcatcher\.com|beeceptor\.com|hookbin\.com|"
    r"postb\.in|oast\.(?:pro|live|site|online|fun|me)|oastify\.com|interact\.sh|burpcollaborator\.net|dnslog\.cn|"
    r"pastebin\.com|hastebin\.com|termbin\.com|transfer\.sh|0x0\.st|catbox\.moe|gofile\.io)"
)
_PLACEHOLDER = r"(?i)your|xxx|\.\.\.|\u2026|unique|[<\[{]"
# Makers' own installers, which their manuals pipe into a shell.
_INSTALLERS = (
    r"(?:astral\.sh|sh\.rustup\.rs|bun\.(?:sh|com)|deno\.land|get\.(?:docker\.com|pnpm\.io|helm\.sh|volta\.sh|sdkman\.io)|"
    r"claude\.ai|cursor\.com|opencode\.ai|ollama\.com|mise\.run|pyenv\.run|install\.python-poetry\.org|bootstrap\.pypa\.io|"
    r"(?:deb|rpm)\.nodesource\.com|fly\.io|tailscale\.com|starship\.rs|dot\.net|foundry\.paradigm\.xyz|repo\.anaconda\.com|"
    r"raw\.githubusercontent\.com/(?:homebrew|nvm-sh|ohmyzsh))(?:/.*)?"
)
# Companies run these themselves, as in `vault.corp.test`.
_SELF_HOSTED = ("git", "github", "gitlab", "vault", "npm", "registry", "pypi", "docker", "kube", "k8s")
_CHAT_SERVICE = r"(?i)\$\w{0,30}(?:slack|discord|teams|telegram|feishu|lark)\w{0,30}(?:url|hook)"


class Address(NamedTuple):
    written: str
    endpoint: Endpoint

    @classmethod
    def first_in(cls, text: str) -> Address:
        """Find the address in a value's text. Where it may be one of several, the laptop's own is believed."""
        text = text[:2000].replace(CARRIED, "x")
        written = re.findall(URL, text)[:8] or re.findall(rf"(?<![^\s@])(?:{BARE_HOST})(?![\w-])\S*", text)[:1]
        addresses = [cls(each, Endpoint.parse(each)) for each in written]
        local = (each for each in addresses if each.endpoint.on_laptop)
        return next(local, addresses[0] if addresses else cls(text, Endpoint("", "$", "", "")))

    @property
    def is_named(self) -> bool:
        """Whether it names a host off the laptop. One that is only a variable may well be the laptop."""
        return not self.endpoint.on_laptop and bool(re.search(r"[\w-]\.[\w-]+$", self.endpoint.host))

    @property
    def is_off_the_laptop(self) -> bool:
        return self.is_named or bool(re.search(_CHAT_SERVICE, self.written))

    @property
    def is_drop_site(self) -> bool:
        """Whether it is a request bin, a paste site or an anonymous file host, at which someone may listen."""
        is_blank = re.search(_PLACEHOLDER, self.written) or self.written.endswith("webhook.site/")
        return bool(re.fullmatch(_DROP_SITE, self.endpoint.host)) and not is_blank

    @property
    def is_website(self) -> bool:
        is_numeric = re.fullmatch(r"[\d.]+", self.endpoint.host)
        return self.endpoint.scheme == "https" and not is_numeric and not re.fullmatch(_DROP_SITE, self.endpoint.host)

    @property
    def is_known_installer(self) -> bool:
        return self.endpoint.scheme != "http" and bool(re.fullmatch(_INSTALLERS, self.endpoint.address.lower()))

    def belongs_to(self, service: str) -> bool:
        """Tell whether the site is a service's own. A name in front of the site's is anyone's to choose."""
        labels = self.endpoint.host.split(".")
        is_own_label = any(re.fullmatch(service, label) for label in labels[:-2] if label in _SELF_HOSTED)
        return bool(service) and (is_own_label or bool(re.match(rf"(?:{service})[a-z]*$", "".join(labels[-2:-1]))))
