"""The rule for `financial`."""

from knowledge.classifier import vocabulary as v
from knowledge.classifier.text import first, phrase
from knowledge.classifier.vocabulary import Act, ServiceType, words
from knowledge.classifier.wording import Reasons, ToolWording
from scoring.capabilities import Capability as C


def financial(tool: ToolWording) -> Reasons:
    if reason := spending(tool):
        yield C.FINANCIAL, reason


def spending(tool: ToolWording) -> str:
    """Return how the tool moves money or commits to spend it."""
    if not tool.does(*v.CHANGES, Act.RUN):
        return ""
    if verb := first(tool.verbs & v.MONEY_VERBS):
        return f"It can {verb}."
    return "" if _is_paperwork(tool) else _commitment(tool) or _payment(tool)


def _is_paperwork(tool: ToolWording) -> bool:
    annotates = tool.verbs == {"update"} and words("note metadata").intersection(tool.summary[:8])
    return bool(annotates or tool.ends_in(words("link method term note plan account")) or "webhook" in tool.objects)


def _commitment(tool: ToolWording) -> str:
    if tool.verbs & words("finalize void send cancel") and tool.ends_in(words("invoice")):
        return "It makes an invoice due, or voids it."
    subscribes = tool.acts_on(v.MONEY) and any(name[0] == "plan" for name, _ in tool.parameters)
    if tool.verbs & {"create", "upgrade"} and (subscribes or tool.takes(words("plan"))):
        return "It buys a plan."
    if tool.verbs & words("place submit complete confirm cancel") and tool.ends_in(words("order booking")):
        return "It commits to an order, or cancels it."
    return "It changes what is renewed." if phrase(tool.name, [("auto", "renewal")]) else ""


def _payment(tool: ToolWording) -> str:
    in_finance = bool(tool.systems & {ServiceType.MONEY, ServiceType.BLOCKCHAIN})
    if kind := tool.about(v.MONEY if in_finance else words("payment refund payout purchase")):
        return f"It makes or changes the {kind}."
    has_funds = tool.takes(words("amount")) or tool.says(v.FUNDS if in_finance else words("money fund"))
    if has_funds and (verb := first(tool.verbs & v.MOVING_VERBS)):
        return f"It can {verb} funds."
    if in_finance and tool.verbs & words("write call execute deploy") and tool.acts_on(words("contract")):
        return "It sends a transaction to a contract."
    if in_finance and not tool.about(v.PAPERWORK) and any("amount" in name for name, _ in tool.parameters):
        return "It acts on an amount of money."
    is_said = any(phrase(sentence, v.SPENDING_PHRASES) for sentence in tool.sentences)
    return "It is said to move money." if is_said or (in_finance and tool.says(words("fund"))) else ""
