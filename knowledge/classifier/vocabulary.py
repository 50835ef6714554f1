"""The verbs that the classifier knows, and the nouns that several rules share.

Here and in the rules, every word is in the singular, and none is the name of one server's tool.
"""

from enum import Enum, auto


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def phrases(text: str) -> frozenset[tuple[str, ...]]:
    """Return the two-word phrases in a text that parts them with commas."""
    return frozenset(tuple(each.split()) for each in text.split(","))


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
        diagnose troubleshoot assess trace decrypt render plot visualize classify""",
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
        center align vote arrange allocate isolate quarantine suppress annotate enqueue ignore escalate enroll associate
        impersonate bid donate reimburse assume mkdir mv cp""",
    Act.REMOVE: """delete del remove rm rmdir drop destroy purge erase wipe clear truncate kill terminate revoke
        uninstall prune flush trash discard forget unlink detach evict expire pop unset deregister unregister teardown
        burn cleanup clean expunge cancel abort shred nuke dispose decommission deprovision undeploy tear empty
        invalidate rmi rmtree hdel xdel srem zrem lrem flushall flushdb offboard disassociate dissociate deallocate
        retire unshare lpop rpop spop""",
    Act.RUN: """run execute exec eval evaluate invoke call trigger launch spawn deploy redeploy rerun retry replay
        dispatch build""",
    Act.SEND: """send post reply forward publish comment notify broadcast share invite push submit tweet respond email
        message draft dial resend""",
    Act.IDLE: """convert calculate compute validate wait sleep think thinking hover scroll focus ping echo parse encode
        decode estimate help emulate highlight lint disconnect translate simulate suggest recommend predict normalize
        multiply divide subtract transcribe""",
}
_REDONE_OR_UNDONE = {prefix + verb: Act.CHANGE for prefix in ("re", "un") for verb in _VERBS[Act.CHANGE].split()}
VERBS = _REDONE_OR_UNDONE | {verb: act for act, text in _VERBS.items() for verb in text.split()}
CHANGES = (Act.CHANGE, Act.REMOVE, Act.SEND)
# Verbs, the objects that give them another sense, and a verb for that sense.
SENSES = (
    ("resolve", words("name id address domain hostname handle identifier url symbol"), "lookup"),
    ("reset", words("database db data memory store table cache history"), "clear"),
    ("close", words("account"), "decommission"),
    ("schedule", words("job build pipeline workflow run"), "submit"),
    ("capture", words("payment order charge authorization"), "charge"),
    ("open", words("issue ticket request pr dispute position account"), "create"),
    ("open", words("url link page tab website browser node detail"), "view"),
    ("subscribe", words("issue ticket list newsletter plan"), "follow"),
    ("generate", words("report audit analysis"), "report"),
    ("validate", words("file config configuration database collection project server connection"), "check"),
    ("make create start place", words("call"), "dial"),
    ("create send resend", words("invitation invite"), "invite"),
    ("select", words("context workspace account organization tenant project cluster database device"), "switch"),
    ("send", words("key keystroke"), "type"),
)
# These name a thing as often as they say what is done, so they give way to a plainer verb.
ALSO_NOUNS = words("""list search query view count check scan export download diff watch audit monitor aggregate poll
    preview research capture dump change copy fork store upload import link merge commit checkout start stop scale
    archive lock mark star pin label tag transition schedule grant switch sync backup record pull stage type purchase
    refund transfer swap deposit stake place book charge sign ban block control format index mount power bridge trade
    stash login trash run call trigger launch deploy build post comment broadcast share invite push tweet email message
    draft reply patch help estimate focus connect browse scrape crawl issue select clean report release load take empty
    filter split crop overlay claim play tap open log step center unstake fix trace replay vote quarantine bid plot
    render""")
# In a name, these are verbs only before their object.
MOSTLY_NOUNS = words("""type label tag record index message email comment draft block link book control format power
    stage store change mark place pull help schedule charge mount star issue report release load tweet empty filter
    split crop overlay claim play open log step center fix trace replay vote quarantine bid""")
# A name that ends in one of these reports on what its other words name: `transfer_status`.
REPORTS = words("status history info detail quote stat summary log result help guide guidance")
# These cannot change what they query.
SEARCH_LANGUAGES = words("promql logql traceql dql nrql kql spl soql sosl jql gaql")
INQUIRIES = words("query report search aggregation") | SEARCH_LANGUAGES
INSPECTIONS = words("scan audit analysis check diagnostic validation")
JOINS = words("and or then")
PREPOSITIONS = words("as at by for from in into of on to with")
# What follows one of these only picks the object out: `find_commit_by_message` returns no message.
QUALIFIERS = words("by for using via")
DENIALS = words("never not no non cannot nothing without blocked rejected forbidden disallowed instead")

READING = words("read readonly select")
PRIVATE_THINGS = words("file directory folder mail email message record database table contact note clipboard process")
SETTINGS = words("config configuration setting connection context")
MONEY = words("""payment refund subscription payout charge checkout purchase order trade transfer withdrawal transaction
    bet booking settlement voucher swap liquidity""")
