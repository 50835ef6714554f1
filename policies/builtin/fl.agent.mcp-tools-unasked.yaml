id: fl.agent.mcp-tools-unasked
title: Agent calls any MCP tool without approval
kind: agent
group: approval
score: 5.0
condition: facts.mcp_tools_unasked && !facts.approval_off
why: >-
  The rule covers every server, those added later too, and tools that send, pay or delete.
fix: >-
  Allow read-only tools by name, and keep the prompt for the rest.
tags: [approval]
cwe: [CWE-862]
owasp: [LLM06:2025, ASI02:2026]
examples:
  match:
    - {mcp_tools_unasked: true}
  no_match:
    - {edits_unasked: true}
