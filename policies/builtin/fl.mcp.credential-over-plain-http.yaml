id: fl.mcp.credential-over-plain-http
title: Credential is sent over plain HTTP
kind: mcp_server
group: transport
score: 6.5
condition: facts.insecure_http && facts.credential_header
why: >-
  Anyone on the network path can copy the credential from a request, and use the server as this user.
fix: >-
  Move the endpoint to `https://`, then rotate the credential.
tags: [transport, secrets]
cwe: [CWE-319, CWE-523]
owasp: [MCP01:2025, MCP07:2025]
examples:
  match:
    - {insecure_http: true, credential_header: true}
  no_match:
    - {insecure_http: true, header_names: [Accept]}
    - {credential_header: true}
