"""Rules for `secrets` and `admin`."""

from itertools import pairwise

from knowledge.classifier import vocabulary as v
from knowledge.classifier.services import ServiceType
from knowledge.classifier.text import before, first, phrase
from knowledge.classifier.vocabulary import Act, phrases, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C

_SECRETS = words("""secret credential password passphrase cookie kubeconfig mnemonic keypair apikey totp otp jwt
    keychain pat""")
_KEY_KINDS = words("""api access private secret ssh signing encryption auth oauth bearer refresh personal session deploy
    service license client master recovery setup provisioning kms gpg pgp account admin""")
_SECRET_PHRASES = phrases("""connection string, seed phrase, environment variable, env var, env variable, auth config,
    signed url, presigned url, recovery code, backup code, connection url, config var, connection uri""")
_PERMISSIONS = words("""permission role acl privilege iam rbac collaborator membership member mfa sso scope entitlement
    firewall grant invitation owner ownership admin whitelist allowlist oidc saml rls principal delegate delegation""")
_PERMISSION_PHRASES = phrases("""access list, access control, access request, allow list, bucket policy, two factor,
    shared link, security group, service account, branch protection, protected branch""")
_IDENTITIES = words("""user group policy application app client account identity realm org organization factor session
    provider""")
_ADMIN_VERBS = words("grant revoke ban unban kick chmod chown unshare assume impersonate invite authorize")


def secrets(tool: ToolWording) -> Reasons:
    if kind := secret(tool):
        yield C.SECRETS, f"It handles the {kind}."
    elif tool.fronts(ServiceType.SECRET_STORE) and tool.about(words("item value field key entry note")):
        yield C.SECRETS, "It handles what a store of secrets holds."
    elif tool.does(Act.CHANGE) and tool.ends_in(words("connection source datasource")) and tool.takes(_SECRETS):
        yield C.SECRETS, "It stores the credentials for another system."


def secret(tool: ToolWording) -> str:
    for text in (
        before(words("by"), tool.name),
        before(v.DENIALS | words("that using by for via"), tool.summary[:10]),
    ):
        keys = (f"{kind} {key}" for kind, key in pairwise(text) if key in ("key", "token") and kind in _KEY_KINDS)
        if found := first(_SECRETS.intersection(text)) or first(keys) or phrase(text, _SECRET_PHRASES):
            return found
    makes_wallet = tool.verbs & {"create", "import", "export"} and tool.ends_in(words("wallet"))
    if makes_wallet or ("sign" in tool.verbs and tool.says(words("wallet"))):
        return "wallet's key"
    if tool.fronts(ServiceType.CODE_HOST) and tool.ends_in(words("variable")):
        return "pipeline variable"
    if tool.verbs & words("rotate revoke regenerate") and tool.ends_in(words("key")):
        return "key"
    has_coins = tool.service.is_public or tool.fronts(ServiceType.MONEY, ServiceType.BLOCKCHAIN)
    return tool.ends_in(words("certificate cert issuer" if has_coins else "certificate cert issuer token"))


def administration(tool: ToolWording) -> Reasons:
    if not tool.does(*v.CHANGES):
        return
    if kind := _permission(tool) or _audience(tool) or _identity(tool) or _own_configuration(tool):
        yield C.ADMIN, f"It changes the {kind}."
    if verb := first(tool.verbs & _ADMIN_VERBS):
        yield C.ADMIN, f"It can {verb}."
    if tool.verbs & {"connect", "switch"} and tool.takes(words("string host uri url dsn")):
        yield C.ADMIN, "It points the server at another system."
        yield C.COMMUNICATE, "It connects to an address of the caller's choice."


def _own_configuration(tool: ToolWording) -> str:
    """Return what the tool changes of the server or the agent, as opposed to the service behind them."""
    is_bare = set(tool.objects) <= v.SETTINGS | words("value server default active current host")
    sets = "switch" in tool.verbs or (is_bare and tool.verbs & words("set update change configure"))
    if sets and (kind := tool.about(v.SETTINGS)):
        return f"server's {kind}"
    connects = "connect" in tool.verbs or tool.ends_in(words("connection"))
    if connects and tool.says(words("ssh database db server uri system")):
        return "systems that the server reaches"
    is_of_servers = phrase(tool.name + tool.summary[:8], [("mcp", "server")]) and tool.about(words("server mcp"))
    is_of_tools = tool.verbs & words("enable disable load") and tool.ends_in(words("tool toolset"))
    return "agent's tools" if is_of_servers or is_of_tools else ""


def _audience(tool: ToolWording) -> str:
    """Return how the tool changes who has or sees a thing."""
    if "transfer" in tool.verbs and tool.says(words("owner ownership")):
        return "owner"
    if tool.ends_in(words("public private visibility")) and tool.says(words("public private")):
        return "visibility"
    names_person = any(words("user email").intersection(name) for name, _ in tool.parameters)
    names_right = any(name in (["role"], ["permission"], ["access", "level"]) for name, _ in tool.parameters)
    return "rights of a person" if names_person and names_right else ""


def _permission(tool: ToolWording) -> str:
    # A set in a key-value store has members too.
    if kind := tool.about(_PERMISSIONS - {"member"} if tool.takes(words("key")) else _PERMISSIONS):
        return kind
    if kind := first(words("permission privilege").intersection(before(v.PREPOSITIONS, tool.summary[:4]))):
        return kind
    configures = tool.verbs & words("set update modify configure provision enable disable")
    if configures and tool.about(words("security auth authentication oauth")):
        return "security settings"
    guards = tool.fronts(ServiceType.IDENTITY) or tool.says(words("iam access security firewall permission"))
    if guards and (kind := tool.acts_on(words("policy rule"))):
        return f"access {kind}"
    return tool.ends_in(words("access sharing")) or phrase(tool.name, _PERMISSION_PHRASES)


def _identity(tool: ToolWording) -> str:
    if tool.verbs & words("reset set change expire") and tool.ends_in(words("password")):
        return "password of an account"
    if tool.says(words("oauth")) and (kind := tool.ends_in(words("app application client"))):
        return f"OAuth {kind}"
    if not tool.fronts(ServiceType.IDENTITY):
        # An account may be a customer or a ledger; one with a password is a login.
        is_login = tool.takes(words("password")) or tool.says(words("credential login"))
        return tool.acts_on(words("user account" if is_login else "user"))
    # Addresses and servers are kept in groups too.
    is_of_things = tool.ends_in(words("group")) and tool.objects[1:] and not tool.about(_IDENTITIES - {"group"})
    return "" if is_of_things else tool.acts_on(_IDENTITIES)
