id: fl.mcp.plain-http
title: Server is reached over plain HTTP
kind: mcp_server
group: transport
score: 5.0
condition: facts.insecure_http
why: >-
  Anyone on the network path can read the calls and rewrite the answers, which the agent takes as trusted context.
fix: >-
  Use the server's `https://` address.
tags: [transport]
cwe: [CWE-319]
owasp: [ASI07:2026, MCP07:2025]
examples:
  match:
    - {insecure_http: true}
  no_match:
    - {url: "http://localhost:3000/mcp"}
