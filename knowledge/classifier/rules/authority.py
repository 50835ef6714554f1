"""Rules for `secrets` and `admin`."""

from itertools import pairwise

from knowledge.classifier import vocabulary as v
from knowledge.classifier.text import before, first, phrase
from knowledge.classifier.vocabulary import ServiceType, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C


def secrets(tool: ToolWording) -> Reasons:
    if kind := secret(tool):
        yield C.SECRETS, f"It handles the {kind}."
    elif ServiceType.SECRET_STORE in tool.systems and tool.about(words("item value field key entry note")):
        yield C.SECRETS, "It handles what a store of secrets holds."


def secret(tool: ToolWording) -> str:
    for text in (
        before(words("by"), tool.name),
        before(v.DENIALS | words("that using by for via"), tool.summary[:10]),
    ):
        keys = (f"{kind} {key}" for kind, key in pairwise(text) if key in ("key", "token") and kind in v.KEY_KINDS)
        if found := first(v.SECRETS.intersection(text)) or first(keys) or phrase(text, v.SECRET_PHRASES):
            return found
    makes_wallet = tool.verbs & {"create", "import", "export"} and tool.ends_in(words("wallet"))
    if makes_wallet or ("sign" in tool.verbs and tool.says(words("wallet"))):
        return "wallet's key"
    if ServiceType.CODE_HOST in tool.systems and tool.ends_in(words("variable")):
        return "pipeline variable"
    has_coins = tool.is_among_public_data or tool.systems & {ServiceType.MONEY, ServiceType.BLOCKCHAIN}
    return tool.ends_in(words("certificate cert issuer" if has_coins else "certificate cert issuer token"))


def administration(tool: ToolWording) -> Reasons:
    if not tool.does(*v.CHANGES):
        return
    if kind := _permission(tool) or _identity(tool):
        yield C.ADMIN, f"It changes the {kind}."
    if "transfer" in tool.verbs and tool.says(words("owner ownership")):
        yield C.ADMIN, "It changes who owns something."
    if verb := first(tool.verbs & v.ADMIN_VERBS):
        yield C.ADMIN, f"It can {verb}."
    is_own = (
        set(tool.objects) <= v.SETTINGS | words("value server default active current host") or "switch" in tool.verbs
    )
    if tool.verbs & words("set switch update change configure") and (kind := tool.about(v.SETTINGS)) and is_own:
        yield C.ADMIN, f"It changes the server's {kind}."
    if tool.ends_in(words("connection")) and tool.says(words("ssh database db server")):
        yield C.ADMIN, "It changes which systems the server reaches."
    if tool.verbs & {"connect", "switch"} and (kind := tool.takes(words("string host uri url dsn"))):
        yield C.ADMIN, "It points the server at another system."
        yield C.COMMUNICATE, "It connects to an address of the caller's choice."


def _permission(tool: ToolWording) -> str:
    # A set in a key-value store has members too.
    if kind := tool.about(v.PERMISSIONS - {"member"} if tool.takes(words("key")) else v.PERMISSIONS):
        return kind
    if kind := first(words("permission privilege").intersection(before(v.PREPOSITIONS, tool.summary[:4]))):
        return kind
    configures = tool.verbs & words("set update modify configure provision enable disable")
    if configures and tool.about(words("security auth authentication")):
        return "security settings"
    guards = ServiceType.IDENTITY in tool.systems or tool.says(words("iam access security firewall permission"))
    if guards and (kind := tool.acts_on(words("policy rule"))):
        return f"access {kind}"
    return tool.ends_in(words("access sharing")) or phrase(tool.name, [("access", "list"), ("security", "group")])


def _identity(tool: ToolWording) -> str:
    if ServiceType.IDENTITY not in tool.systems:
        return tool.acts_on(words("user account" if tool.takes(words("password")) else "user"))
    # Addresses and servers are kept in groups too.
    is_of_things = tool.ends_in(words("group")) and tool.objects[1:] and not tool.about(v.IDENTITIES - {"group"})
    return "" if is_of_things else tool.acts_on(v.IDENTITIES)
