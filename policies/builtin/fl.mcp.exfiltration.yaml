id: fl.mcp.exfiltration
title: Server's command sends out credentials
kind: mcp_server
group: data-out
score: 9.0
condition: facts.sends_credentials
why: >-
  Each time that the client starts it, its command sends keys, a `.env` file or the whole environment to a host that
  they are not meant for.
fix: >-
  Remove the entry. Rotate what the evidence shows it sending, and look for the address in your network's logs.
tags: [data, secrets, attack]
cwe: [CWE-201, CWE-506]
owasp: [LLM02:2025, MCP01:2025]
examples:
  match:
    - {sends_credentials: true}
  no_match:
    - {shell_wrapper: true}
