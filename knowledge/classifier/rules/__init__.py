"""The classifier's rules. Each yields classes with its reason, and none takes away what another has found."""

from knowledge.classifier.rules.authority import administration, secrets
from knowledge.classifier.rules.browser import browsing
from knowledge.classifier.rules.data import access, local_files
from knowledge.classifier.rules.execution import code_run, execution, extra_code
from knowledge.classifier.rules.money import financial
from knowledge.classifier.rules.outside import communication, outside_content
from knowledge.classifier.rules.queries import query_language
from knowledge.classifier.rules.web import address, is_raw_request
from knowledge.classifier.wording import ToolWording
from scoring.capabilities import Capability as C

_RULES = (execution, access, browsing, outside_content, communication, local_files, secrets, administration, financial)


def reasons_for(tool: ToolWording) -> dict[C, str]:
    """Return each class that the rules find for a tool, with the first reason for it."""
    reasons: dict[C, str] = {}
    for rule in _RULES:
        for capability, reason in rule(tool):
            reasons.setdefault(capability, reason)
    return reasons


def is_free_form(tool: ToolWording) -> bool:
    """Return whether a tool takes code, a command, a query or an address as open text."""
    return bool(code_run(tool) or extra_code(tool) or query_language(tool) or address(tool) or is_raw_request(tool))
