id: fl.mcp.floating-version
title: Server's version is not pinned
kind: mcp_server
group: supply-chain
score: 3.0
condition: has(facts.pinned) && !facts.pinned
why: >-
  The launcher may fetch a new release at any start. This is how most servers are set up, and it is also how a
  hijacked release reaches a laptop within hours.
fix: >-
  Name an exact version, such as `name@1.2.3`, `name==1.2.3` or an image's digest, and raise it on purpose.
tags: [supply-chain]
cwe: [CWE-1357]
owasp: [LLM03:2025, ASI04:2026, MCP04:2025]
examples:
  match:
    - {package: notes-mcp, pinned: false}
  no_match:
    - {package: notes-mcp, pinned: true}
    - {transport: remote}
