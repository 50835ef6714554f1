id: fl.mcp.elevated
title: Server runs as an administrator
kind: mcp_server
group: host-access
score: 7.5
condition: facts.elevated
why: >-
  Every tool call, including one that an injected instruction asked for, runs with full rights over the laptop.
fix: >-
  Remove `sudo` or its like. Give the user access to the one thing that the server needs instead.
tags: [privilege]
cwe: [CWE-250]
owasp: [LLM06:2025, ASI03:2026, MCP02:2025]
examples:
  match:
    - {elevated: true}
  no_match:
    - {command: docker}
