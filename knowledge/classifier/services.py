"""Telling from a server's whole list what sort of service it fronts, and whether its data is public."""

from enum import Enum
from typing import NamedTuple

from knowledge.classifier import vocabulary as v
from knowledge.classifier.vocabulary import words

_SHARE_OF_SERVICE = 0.25
# Taking private data for public would hide a way to leak it, so the signs must agree.
_LEAST_PUBLIC = 0.4
_MOST_PRIVATE = 0.2

# What anyone can look up. One of these proves little; a list that is full of them is a public service's.
_PUBLIC_SUBJECTS = words("""documentation docs trending popular wikipedia encyclopedia dictionary synonym news headline
    weather forecast climate temperature earthquake tide geocode geographic latitude timezone elevation direction place
    city country nearby flight airport airline train station transit departure arrival hotel restaurant travel stock
    ticker candle ohlcv market price quote currency forex earning dividend economic bond coin crypto cryptocurrency
    blockchain onchain bitcoin ethereum solana nft dex liquidity ens paper citation scholar arxiv pubmed patent clinical
    gene protein drug disease chemical compound molecule nasa planet asteroid satellite earth solar species census
    statistical government parliament legislation regulation statute law court movie film tv actor anime manga music
    song album artist artwork museum book recipe dish gif icon font emoji game player league season sport champion race
    npm pypi maven crate registry package library cve whois rfc""")
# Signs that the data is the caller's own. The first count in a description too, the second only in a name.
_OWNERSHIP = words("""my your our own authenticated account workspace organization organisation tenant private local
    internal configured personal saved portfolio customer employee patient advertiser campaign wallet""")
_BUSINESS_THINGS = words("""project log order invoice payment balance device cluster instance server dashboard task
    ticket call bucket session member bookmark connection subscription notification inbox chat dm conversation playlist
    favorite favourite watchlist""")
_PRIVATE_PARAMETERS = words("file filepath directory project workspace account org organization tenant")


class ServiceType(Enum):
    """What a server fronts. Each value holds the words that give it away."""

    BROWSER = words("browser click screenshot navigate selector tab hover dom viewport")
    CODE_HOST = words("github gitlab bitbucket gitea fork gist pr mr repository commit pull merge")
    DATABASE = words("sql database table schema cypher query db")
    IDENTITY = words("iam sso auth oauth realm role mfa permission policy tenant identity user group oidc saml scim")
    MESSAGING = words("message mail email inbox chat channel thread sms tweet")
    MONEY = words("payment invoice refund fund wallet trading trade swap balance checkout cart stock blockchain crypto")
    SOCIAL = words("""tweet retweet repost follower subreddit upvote reddit twitter linkedin youtube instagram tiktok
        bluesky mastodon weibo hacker""")
    BLOCKCHAIN = words("""blockchain onchain erc evm ethereum solana nft ens abi gas defi eth mainnet testnet staking
        contract""")
    SECRET_STORE = words("secret vault password credential")
    WEB = words("web scrape crawl url internet website news paper article")
    CALENDAR = words("calendar meeting attendee rsvp")


class Outline(NamedTuple):
    """What one tool tells of its server."""

    name: frozenset[str]
    summary: frozenset[str]
    parameters: frozenset[str]
    changes: bool

    @property
    def is_about_own_data(self) -> bool:
        named = self.name & (v.PRIVATE_THINGS | _BUSINESS_THINGS | _OWNERSHIP)
        described = self.summary & _OWNERSHIP or {"current", "user"} <= self.summary
        return bool(named or described or self.parameters & _PRIVATE_PARAMETERS)


class Service(NamedTuple):
    """What a whole list tells of its server."""

    types: frozenset[ServiceType] = frozenset()
    is_public: bool = False
    # Some lists, such as an extension's manifest, give no tool's parameters.
    has_schema: bool = True
    # The words in the names of all its tools and their parameters.
    terms: frozenset[str] = frozenset()
    # The words in the names of the tools that change something.
    changed: frozenset[str] = frozenset()


def service_of(tools: list[Outline]) -> Service:
    return Service(
        types=_types(tools),
        is_public=_is_public(tools),
        has_schema=any(tool.parameters for tool in tools),
        terms=frozenset(word for tool in tools for word in tool.name | tool.parameters),
        changed=frozenset(word for tool in tools if tool.changes for word in tool.name),
    )


def _types(tools: list[Outline]) -> frozenset[ServiceType]:
    # Any description may speak of users and groups; only in a name do they tell of an identity provider.
    said = [tool.name | (tool.summary - {"user", "group"}) for tool in tools]
    types = frozenset(each for each in ServiceType if _is_shown(each.value, said, _SHARE_OF_SERVICE))
    # A desktop or a phone has clicks and screenshots too, and what its screen shows is private.
    has_pages = any(each & words("browser navigate dom selector webpage") for each in said)
    return types if has_pages else types - {ServiceType.BROWSER}


def _is_public(tools: list[Outline]) -> bool:
    """Return whether many tools speak of a public subject, and few of the caller's own.

    That none names an owner is not enough: nor do the look-ups of Redis or Consul.
    """
    private = sum(tool.changes or tool.is_about_own_data for tool in tools)
    said = [tool.name | tool.summary for tool in tools]
    return _is_shown(_PUBLIC_SUBJECTS, said, _LEAST_PUBLIC) and private <= _MOST_PRIVATE * len(tools)


def _is_shown(signs: frozenset[str], said: list[frozenset[str]], share: float) -> bool:
    shown = [found for each in said if (found := signs & each)]
    # One word alone may be chance, unless the server says it of every tool.
    is_confirmed = len(frozenset().union(*shown)) > 1 or len(shown) == len(said) > 2
    return is_confirmed and len(shown) >= share * len(said)
