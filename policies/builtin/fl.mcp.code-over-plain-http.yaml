id: fl.mcp.code-over-plain-http
title: Server's code is fetched over plain HTTP
kind: mcp_server
group: supply-chain
score: 7.0
condition: facts.insecure_source
why: >-
  Anyone on the network path can replace the code before it runs on the laptop.
fix: >-
  Use an `https://` address for the package or its registry.
tags: [supply-chain, transport]
cwe: [CWE-494, CWE-319]
owasp: [LLM03:2025, MCP04:2025]
examples:
  match:
    - {insecure_source: true}
  no_match:
    - {unpinned_source: true}
