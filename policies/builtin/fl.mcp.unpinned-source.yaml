id: fl.mcp.unpinned-source
title: Server runs from a moving branch or address
kind: mcp_server
group: supply-chain
score: 4.5
condition: facts.unpinned_source
why: >-
  The code comes straight from a repository or address, with no commit fixed. Every push to it runs on this
  laptop, without even a release in between.
fix: >-
  Add a full commit hash to the address, or use a published release at an exact version.
tags: [supply-chain]
cwe: [CWE-829]
owasp: [LLM03:2025, ASI04:2026, MCP04:2025]
examples:
  match:
    - {unpinned_source: true}
  no_match:
    - {package: notes-mcp, pinned: false}
