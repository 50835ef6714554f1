"""What the scanner can say about a tool.

This is the one definition: the server's validation, the types that policies are checked against, the OpenAPI schema
and the manual's table all follow from it. A fact is never renamed or retyped, and its default is the harmless value,
except that a fact which lessens a finding does not hold until it is shown.
Facts hold nothing that is local to a laptop, so that laptops set up alike share one configuration.
"""

from __future__ import annotations

from typing import Any

from scanner.facts.agent_tools import AgentToolFacts
from scanner.facts.agents import AgentFacts
from scanner.facts.content import MemoryStoreFacts, SkillFacts
from scanner.facts.extensions import BrowserExtensionFacts, IdeExtensionFacts
from scanner.facts.models import ModelFacts
from scanner.facts.servers import McpServerFacts

# Raised for a new fact, and whenever the same files give other facts or identities than before.
FACTS_REVISION = 2

Facts = Any  # an instance of one of the classes in FACTS_BY_KIND

FACTS_BY_KIND: dict[str, type] = {
    "agent": AgentFacts,
    "mcp_server": McpServerFacts,
    "skill": SkillFacts,
    "agent_tool": AgentToolFacts,
    "memory_store": MemoryStoreFacts,
    "ide_extension": IdeExtensionFacts,
    "browser_extension": BrowserExtensionFacts,
    "model": ModelFacts,
}
