"""The rule for `financial`."""

from knowledge.classifier import vocabulary as v
from knowledge.classifier.services import ServiceType
from knowledge.classifier.text import first
from knowledge.classifier.vocabulary import Act, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C

_MONEY_VERBS = words("""pay buy purchase sell refund deposit stake unstake charge trade mint redeem borrow lend repay
    bid donate reimburse""")
_PAPERWORK = words("price coupon invoice product item quote budget limit policy alert note plan")
_MOVING_VERBS = words("send transfer withdraw swap bridge approve broadcast sign close exercise burn")
_FUNDS = words("money fund token coin crypto eth sol btc usdc native nft transaction tx asset position amount")


def financial(tool: ToolWording) -> Reasons:
    if reason := spending(tool):
        yield C.FINANCIAL, reason


def spending(tool: ToolWording) -> str:
    """Return how the tool moves money or commits to spend it."""
    if not tool.does(*v.CHANGES, Act.RUN):
        return ""
    if verb := first(tool.verbs & _MONEY_VERBS):
        return f"It can {verb}."
    return "" if _is_paperwork(tool) else _commitment(tool) or _payment(tool)


def _is_paperwork(tool: ToolWording) -> bool:
    annotates = tool.verbs == {"update"} and words("note metadata").intersection(tool.summary[:8])
    drafts = "create" in tool.verbs and "draft" in tool.objects
    sets_up = tool.ends_in(words("link method term note plan account")) or "webhook" in tool.objects
    return bool(annotates or drafts or sets_up)


def _commitment(tool: ToolWording) -> str:
    if tool.verbs & words("finalize void send cancel") and tool.ends_in(words("invoice")):
        return "It makes an invoice due, or voids it."
    subscribes = tool.acts_on(v.MONEY) and any(name[0] == "plan" for name, _ in tool.parameters)
    if tool.verbs & {"create", "upgrade"} and (subscribes or tool.takes(words("plan"))):
        return "It buys a plan."
    if tool.verbs & {"register", "renew"} and tool.ends_in(words("domain")):
        return "It buys a domain."
    commits = tool.verbs & words("create place submit complete confirm cancel")
    if commits and tool.ends_in(words("order booking bet")):
        return "It commits to an order, or cancels it."
    # Queues and webhooks have subscriptions too.
    is_billed = tool.service.terms & words("billing payment invoice plan")
    return "It changes what is billed." if is_billed and tool.ends_in(words("subscription renewal")) else ""


def _payment(tool: ToolWording) -> str:
    in_finance = tool.fronts(ServiceType.MONEY, ServiceType.BLOCKCHAIN)
    if kind := tool.about(v.MONEY if in_finance else words("payment refund payout purchase")):
        return f"It makes or changes the {kind}."
    has_funds = tool.takes(words("amount")) or tool.says(_FUNDS if in_finance else words("money fund"))
    if has_funds and (verb := first(tool.verbs & _MOVING_VERBS)):
        return f"It can {verb} funds."
    if has_funds and (kind := tool.ends_in(v.MONEY)):
        return f"It makes or changes the {kind}."
    if in_finance and tool.verbs & words("write call execute deploy") and tool.acts_on(words("contract")):
        return "It sends a transaction to a contract."
    if in_finance and not tool.about(_PAPERWORK) and any("amount" in name for name, _ in tool.parameters):
        return "It acts on an amount of money."
    return "It is said to move funds." if in_finance and tool.says(words("fund")) else ""
