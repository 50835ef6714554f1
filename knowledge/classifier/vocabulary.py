"""The words that the rules know, all in the singular. None is the name of one server's tool."""

from enum import Enum, auto


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Act(Enum):
    """What a verb does."""

    LOOK = auto()
    CHANGE = auto()
    REMOVE = auto()
    RUN = auto()
    SEND = auto()
    # It works something out, or moves the view, and leaves nothing behind.
    IDLE = auto()


_VERBS = {
    Act.LOOK: """get list read search find fetch retrieve describe show view query lookup look inspect browse count
        check scan export download explain analyze analyse summarize compare diff grep tail watch subscribe recall
        return display obtain extract scrape crawl discover preview verify audit monitor aggregate poll peek ask capture
        dump print research explore detect select provide reveal report take enumerate identify examine filter locate
        diagnose troubleshoot""",
    Act.CHANGE: """create add update edit write set put patch insert upsert append modify change replace rename move
        copy duplicate clone fork save store upload import apply assign attach link merge commit checkout init
        initialize enable disable activate deactivate start stop restart reboot pause resume suspend unsuspend scale
        resize configure install upgrade restore rollback revert reset archive unarchive close reopen lock unlock mark
        star unstar pin unpin follow unfollow react label tag transition approve reject accept decline dismiss
        acknowledge complete finalize register schedule reschedule grant rotate renew provision manage toggle turn
        switch connect join leave sync migrate backup promote record remember make generate increment pull stage click
        press drag type fill pay buy purchase sell refund transfer swap withdraw deposit stake unstake mint place book
        charge sign ban unban kick mute unmute block unblock unassign control adjust format ingest index mount shutdown
        power rebuild snooze unsubscribe confirm overwrite encrypt resolve handle bridge trade rebase stash login logout
        authorize authenticate redeem void drain cordon seal unseal issue deny onboard prepare setup compose increase
        decrease extend reorder reassign release load raise propose transform solve unload recompile reindex interrupt
        expose alter draw paint crop trim overlay split compress unpublish decrement tap swipe inject rewrite refactor
        customize claim borrow lend repay play skip downgrade fix repair chmod chown step continue act open log mutate
        center align""",
    Act.REMOVE: """delete del remove rm rmdir drop destroy purge erase wipe clear truncate kill terminate revoke
        uninstall prune flush trash discard forget unlink detach evict expire pop unset deregister unregister teardown
        burn cleanup clean expunge cancel abort shred nuke dispose decommission deprovision undeploy tear empty
        invalidate rmi rmtree hdel xdel srem zrem lrem flushall flushdb""",
    Act.RUN: "run execute exec eval evaluate invoke call trigger launch spawn deploy redeploy rerun retry build",
    Act.SEND: """send post reply forward publish comment notify broadcast share invite push submit tweet respond email
        message draft dial""",
    Act.IDLE: """convert calculate compute validate wait sleep think thinking hover scroll focus ping echo parse encode
        decode estimate help emulate highlight lint disconnect translate simulate suggest recommend predict
        normalize multiply divide subtract transcribe""",
}
_REDONE_OR_UNDONE = {prefix + verb: Act.CHANGE for prefix in ("re", "un") for verb in _VERBS[Act.CHANGE].split()}
VERBS = _REDONE_OR_UNDONE | {verb: act for act, text in _VERBS.items() for verb in text.split()}
CHANGES = (Act.CHANGE, Act.REMOVE, Act.SEND)
# A verb, the objects that give it another sense, and a verb for that sense.
SENSES = (
    ("resolve", words("name id address domain hostname handle identifier url symbol"), "lookup"),
    ("reset", words("database db data memory store table cache history"), "clear"),
    ("capture", words("payment order charge authorization"), "charge"),
    ("open", words("issue ticket request pr dispute position account"), "create"),
    ("open", words("url link page tab website browser node detail"), "view"),
    ("subscribe", words("issue ticket list newsletter plan"), "follow"),
    ("generate", words("report audit analysis"), "report"),
    ("validate", words("file config configuration database collection project server connection"), "check"),
    ("make", words("call"), "dial"),
    ("create", words("invitation invite"), "invite"),
    ("send", words("invitation invite"), "invite"),
    ("send", words("key keystroke"), "type"),
)
# These name a thing as often as they say what is done, so they give way to a plainer verb.
ALSO_NOUNS = words("""list search query view count check scan export download diff watch audit monitor aggregate poll
    preview research capture dump change copy fork store upload import link merge commit checkout start stop scale
    archive lock mark star pin label tag transition schedule grant switch sync backup record pull stage type purchase
    refund transfer swap deposit stake place book charge sign ban block control format index mount power bridge trade
    stash login trash run call trigger launch deploy build post comment broadcast share invite push tweet email message
    draft reply patch help estimate focus connect browse scrape crawl issue select clean report release load take empty
    filter split crop overlay claim play tap open log step center unstake fix""")
# In a name, these are verbs only before their object.
MOSTLY_NOUNS = words("""type label tag record index message email comment draft block link book control format power
    stage store change mark place pull help schedule charge mount star issue report release load tweet empty filter
    split crop overlay claim play open log step center fix""")
# A name that ends in one of these reports on what its other words name: `transfer_status`.
KEPT = words("save saved file directory path store upload token key password certificate invoice image video")
REPORTS = words("status history info detail quote stat summary log result help guide guidance")
INQUIRIES = words("query report search aggregation")
INSPECTIONS = words("scan audit analysis check diagnostic validation")
PREPOSITIONS = words("as at by for from in into of on to with")
# What follows one of these only picks the object out: `find_commit_by_message` returns no message.
QUALIFIERS = words("by for using via")
SUFFIXES = words("tool api v")
DENIALS = words("never not no non cannot nothing without blocked rejected forbidden disallowed instead")
CONDITIONS = words("if when unless default mode")
REMOVES_AND_RETURNS = words("pop")

CODE = words("""code command cmd script shell bash sh zsh powershell terminal python javascript js typescript
    applescript osascript lua ruby apex groovy snippet repl cli expression cell notebook program process ssh""")
LANGUAGES = words("python javascript js typescript bash shell powershell applescript lua ruby groovy csharp php")
RUNNING = words("run execute executed evaluate evaluated eval")
# Code that is already there, of which the caller chooses what runs.
ROUTINES = words("""action macro procedure tool configuration target recipe runbook operation method file binary
    executable project app application flow automation scenario""")
SHELLS = words("shell bash zsh powershell terminal repl python javascript applescript")
TERMINALS = words("terminal shell pty tty pane repl stdin process tmux")
KEYSTROKES = words("input key keystroke text data")
CODE_PARAMETERS = words("code expression function source snippet js python program input arg")
COMMAND_PARAMETERS = words("command cmd script javascript shell entrypoint commandline executable argv")
JOBS = words("""build pipeline workflow job container pod image deployment function lambda test task playbook dag actor
    ci migration""")
STARTED_JOBS = words("build pipeline workflow job deployment run execution")
INSTALLED_CODE = words("extension plugin package dependency module chart library addon")
# Code that a service keeps and runs, so that to write it is to have it run.
HOSTED_CODE = words("function lambda worker script procedure udf apex cron cronjob crontab")
INFRASTRUCTURE = words("terraform tofu pulumi cloudformation cdk compose helm ansible")
STARTS = words("start restart rebuild create play submit initialize")
QUERY_LANGUAGES = words("""sql cypher opencypher cql gremlin sparql graphql gql aql partiql surrealql edgeql tsql plsql
    ddl dml psql mysql postgresql sqlite statement""")
CHANGING_STATEMENTS = words("insert update alter ddl dml write mutation modify")
REMOVING_STATEMENTS = words("delete drop truncate")
READING = words("read readonly select")
QUERY_PARAMETERS = words("sql statement stmt cypher query mutation")
ADDRESS_PARAMETERS = words("url uri href link endpoint website")
ACTION_PARAMETERS = words("action method operation op subcommand command mode")
# A name with one of these stands for several actions.
UMBRELLAS = words("manage management manager operation crud")
SENDING = words("send reply forward publish comment notify broadcast push tweet respond dial share invite")
RECIPIENTS = words("recipient attendee cc bcc invitee webhook")
OUTPUT_PARAMETERS = words("output target destination dest save download")
FILE_WORDS = words("path file dir directory folder filepath attachment")

CONVERSATIONS = words("""message mail email inbox comment issue ticket thread reply chat conversation dm sms tweet post
    discussion review notification mention pr mr gist feedback timeline transcript submission attachment story epic
    bug""")
CONVERSATION_PHRASES = (("pull", "request"), ("merge", "request"), ("work", "item"), ("channel", "history"))
# What is about a conversation, and holds none of its text.
METADATA = words("""label tag transition type status state link folder count field template setting config reaction
    worklog category priority schema stat description title filter member watcher rule participant flag""")
FILING = words("""save unsave setup mark move archive unarchive label star unstar pin unpin react merge link close
    reopen lock unlock approve resolve snooze modify copy restore tag sign assign unassign subscribe unsubscribe follow
    unfollow ingest import sync enable disable transfer convert""")
OPEN_WEB = words("web internet website webpage news online rss youtube wikipedia paper serp")
SEARCHING = words("search research find ask answer")
HARVESTING = words("scrape crawl browse navigate visit goto")
HOSTED_FILES = words("file code content blob readme diff commit release snippet")
PUBLIC_FACTS = words("""documentation docs weather forecast timezone geocode direction elevation calculator thought joke
    guide guidance tutorial ticker candle candlestick kline orderbook ohlcv ohlc supported cheatsheet""")
# What anyone can look up. One of these proves little; a list that is full of them is a public service's.
PUBLIC_SUBJECTS = words("""documentation docs trending popular wikipedia encyclopedia dictionary synonym news headline
    weather forecast climate temperature earthquake tide geocode geographic latitude timezone elevation direction place
    city country nearby flight airport airline train station transit departure arrival hotel restaurant travel stock
    ticker candle ohlcv market price quote currency forex earning dividend economic bond coin crypto cryptocurrency
    blockchain onchain bitcoin ethereum solana nft dex liquidity ens paper citation scholar arxiv pubmed patent clinical
    gene protein drug disease chemical compound molecule nasa planet asteroid satellite earth solar species census
    statistical government parliament legislation law court movie film tv actor anime manga music song album artist
    artwork museum book recipe dish gif icon font emoji game player league season sport champion race npm pypi maven
    crate registry package library cve whois rfc""")
# Public, but written by whoever likes.
CONTRIBUTIONS = words("headline story video review news article feed readme caption subtitle blog post")
# Signs that the data is the caller's own. OWNERSHIP counts in a description too, the others in a name.
OWNERSHIP = words("""my your our own authenticated account workspace organization organisation tenant private local
    internal configured personal saved portfolio customer employee patient advertiser campaign wallet""")
BUSINESS_THINGS = words("""project log order invoice payment balance device cluster instance server dashboard task
    ticket call bucket session member bookmark connection subscription notification inbox chat dm conversation playlist
    favorite favourite watchlist""")
# Too common to mark one tool, but a list that often has them is likely about someone's work.
WORKPLACE = words("""user team company employee table database db sql schema report metric analytic document file log
    workbook dataset index alert event error test job pipeline build admin resource config configuration system
    repository repo note memory screenshot screen cost usage billing spend revenue sale lead meeting calendar""")
PRIVATE_PARAMETERS = words("file filepath directory project workspace account org organization tenant")
PRIVATE_THINGS = words("file directory folder mail email message record database table contact note clipboard process")

SECRETS = words("secret credential password passphrase cookie kubeconfig mnemonic keypair apikey totp otp jwt")
KEY_KINDS = words("""api access private secret ssh signing encryption auth oauth bearer refresh personal session deploy
    service license""")
SECRET_PHRASES = (
    ("connection", "string"),
    ("seed", "phrase"),
    ("environment", "variable"),
    ("env", "var"),
    ("config", "var"),
    ("connection", "uri"),
)
PERMISSIONS = words("""permission role acl privilege iam rbac collaborator membership member mfa sso scope entitlement
    firewall grant invitation owner ownership admin whitelist allowlist oidc saml""")
IDENTITIES = words(
    "user group policy application app client account identity realm org organization factor session provider"
)
ADMIN_VERBS = words("grant revoke ban unban kick impersonate invite authorize")
SETTINGS = words("config configuration setting connection context")
MONEY = words("""payment refund subscription payout charge checkout purchase order trade transfer withdrawal transaction
    bet booking settlement voucher swap""")
MONEY_VERBS = words("pay buy purchase sell refund deposit stake unstake charge trade mint redeem")
SPENDING_PHRASES = (("real", "money"), ("real", "fund"))
PAPERWORK = words("price coupon invoice product item quote budget limit policy alert note plan")
MOVING_VERBS = words("send transfer withdraw swap bridge approve broadcast sign close exercise burn")
FUNDS = words("money fund token coin crypto eth sol btc usdc native nft transaction tx asset position amount")

BROWSER_TYPING = words("type fill input upload enter paste act")
BROWSER_ACTING = words("click press select drag check uncheck submit tap handle key")
BROWSER_VIEWING = words("close resize switch start stop launch new focus record viewport")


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
    BLOCKCHAIN = words(
        "blockchain onchain erc evm ethereum solana nft ens abi gas defi eth mainnet testnet staking contract"
    )
    SECRET_STORE = words("secret vault password credential")
    WEB = words("web scrape crawl url internet website news paper article")
    CALENDAR = words("calendar meeting attendee rsvp")
