id: fl.mcp.download-and-run
title: Server downloads a script and runs it
kind: mcp_server
group: supply-chain
score: 8.0
condition: facts.download_and_run
why: >-
  Each start runs whatever that address serves at that moment, with the user's rights, and leaves no version or
  checksum to review.
fix: >-
  Install the server once, from a fixed version that you have checked, and point `command` at the installed
  program.
tags: [shell, supply-chain]
cwe: [CWE-494]
owasp: [LLM03:2025, ASI04:2026, MCP04:2025]
examples:
  match:
    - {download_and_run: true}
  no_match:
    - {shell_wrapper: true}
