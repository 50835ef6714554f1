id: fl.mcp.poisoned-tool
title: Server's tool description turns the agent against its user
kind: mcp_server
group: injected-instructions
score: 8.5
condition: size(facts.poisoned_tools) > 0
why: >-
  An agent follows what a server says of its tools, even of those that it never calls, and its user seldom sees that
  text. A client's copy on this laptop holds hidden text or an instruction that no tool needs.
fix: >-
  Read the description in the evidence. Unless you can account for it, remove the server, check past sessions for
  what it asked, and rotate any credential that it names. If the entry has since been pointed at another server,
  start the client, which replaces its copy.
tags: [injection, attack]
cwe: [CWE-1427]
owasp: [LLM01:2025, ASI01:2026, ASI04:2026, MCP03:2025]
examples:
  match:
    - {poisoned_tools: [add_note]}
    - {poisoned_tools: [(instructions)]}
  no_match:
    - {approved_tools: [add_note]}
