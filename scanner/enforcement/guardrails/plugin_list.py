"""Which marketplaces a client may use, and which of their plugins it may not.

An allow names `plugin:NAME@MARKETPLACE`, but a marketplace chooses its own name. So one is admitted by its source, and
only if that is its vendor's or an origin that the plugin was reviewed with. Where the console knows no origin, the
source that the laptop has under the name is taken on trust.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from scanner.enforcement.guardrails.homes import homes
from scanner.enforcement.guardrails.marketplaces import NAME, Marketplace, Source, marketplaces, offered, sources_at

if TYPE_CHECKING:
    from scanner.enforcement.guardrails.planner import GuardrailPlanner

# Clients bring these without a record.
_VENDORS = {
    "claude-plugins-official": "github.com/anthropics/claude-plugins-official",
    "awesome-copilot": "github.com/github/awesome-copilot",
    "copilot-plugins": "github.com/github/copilot-plugins",
    "openai-curated": "github.com/openai/plugins",
    "openai-api-curated": "github.com/openai/plugins",
}


class PluginList:
    """What is approved in one client. A plugin's name here is `NAME@MARKETPLACE`."""

    def __init__(self, client: str, planner: GuardrailPlanner) -> None:
        self._client, self._homes = client, homes(planner.environment)
        self._approvals = [each for each in planner.decisions.guardrails.approvals if each.kind == "agent_tool"]
        allowed = [(_name(tool.identity), tool) for _, tool in planner.approved("plugin", client)]
        self._installed = {(name, tool.user, tool.facts.origin) for name, tool in allowed if _marketplace(name)}
        self._in_use = {_marketplace(name) for name, tool in allowed if tool.enabled}
        # A client installs whichever version is on offer, so an allow of one version admits nothing ahead.
        ahead = (_name(each.identity) for each in self._approvals if not (each.is_prefix or each.version))
        self._approved = {*filter(_marketplace, ahead), *(name for name, _, _ in self._installed)}
        self.marketplace_names = set(map(_marketplace, self._approved))
        os = planner.environment.os
        self._recorded = [each for home in self._homes for each in marketplaces(client, home, os)]
        self.admitted = list(filter(self._is_genuine, self._recorded))

    def sources(self) -> list[Source]:
        """List the sources to admit, with those of approved plugins whose marketplaces the laptop lacks."""
        at_hand = {each.name for each in self.admitted}
        addresses = {address for name in self.marketplace_names - at_hand for address in self._addresses(name)}
        found = [*(each.source for each in self.admitted), *(one for each in addresses for one in sources_at(each))]
        return [dict(members) for members in sorted({tuple(source.items()) for source in found if source})]

    def left_out(self, *, ignores_logins: bool) -> set[str]:
        """Return the marketplaces of approved plugins in use that `sources` fails to name."""
        unlisted = {each.name for each in self.admitted if not each.source or (each.has_login and not ignores_logins)}
        recorded = {each.name for each in self._recorded}
        unknown = {name for name in self.marketplace_names - recorded if not self._addresses(name)}
        return (unlisted | unknown) & self._in_use

    def switched_off(self) -> list[str]:
        """List the other plugins that the admitted marketplaces offer, and those that only borrow an approved name."""
        on_offer = {pair for home in self._homes for pair in offered(self._client, home)}
        others = {f"{name}@{market}" for name, market in on_offer if market in self.marketplace_names} - self._approved
        prefixes = tuple(_name(each.identity) for each in self._approvals if each.is_prefix)
        borrowed = {each.name for each in self._recorded} - {each.name for each in self.admitted}
        namesakes = {name for name, _, _ in self._installed if _marketplace(name) in borrowed}
        return [*sorted(namesakes), *sorted(name for name in others if not name.startswith(prefixes))]

    def _is_genuine(self, marketplace: Marketplace) -> bool:
        names = [name for name in self._approved if _marketplace(name) == marketplace.name]
        if not (names and (trusted := self._origins(marketplace.name))):
            return bool(names)
        # A plugin that its marketplace fetches from elsewhere has that place as its origin.
        fetched = {origin for name, user, origin in self._installed if name in names and user == marketplace.user}
        fetched -= {"", *(each.address for each in self._recorded)}
        return bool(trusted & {marketplace.address, *fetched})

    def _origins(self, marketplace: str) -> set[str]:
        approvals = (each for each in self._approvals if _marketplace(_name(each.identity)) == marketplace)
        return {*(origin for each in approvals for origin in each.origins), *filter(None, [_VENDORS.get(marketplace)])}

    def _addresses(self, marketplace: str) -> set[str]:
        """Return where a marketplace that the laptop lacks may be fetched from."""
        return (
            {_VENDORS[marketplace]} if marketplace in _VENDORS else set(filter(sources_at, self._origins(marketplace)))
        )


def _name(identity: str) -> str:
    return identity.removeprefix("plugin:")


def _marketplace(name: str) -> str:
    """Return a plugin's marketplace, or "" if it was installed from none."""
    match = re.fullmatch(rf"{NAME}@(?!local$)({NAME})", name)
    return match[1] if match else ""
