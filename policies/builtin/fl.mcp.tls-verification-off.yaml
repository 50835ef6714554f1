id: fl.mcp.tls-verification-off
title: Certificate checks are off for a server
kind: mcp_server
group: transport
score: 5.0
condition: facts.tls_verification_off
why: >-
  The connection is encrypted, but to whoever answers. Anyone on the network path can pose as the other end.
fix: >-
  Switch the checks back on. For a company certificate, name its authority, as with `NODE_EXTRA_CA_CERTS`.
tags: [transport]
cwe: [CWE-295]
owasp: [ASI07:2026, MCP07:2025]
examples:
  match:
    - {tls_verification_off: true}
  no_match:
    - {env_names: [NODE_EXTRA_CA_CERTS]}
