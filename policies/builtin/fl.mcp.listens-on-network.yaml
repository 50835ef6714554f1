id: fl.mcp.listens-on-network
title: Server is open to the network
kind: mcp_server
group: network-exposure
score: 6.5
condition: facts.listens_on_network
why: >-
  Other machines on the same network, a cafe's included, can reach its port. Few local servers ask who is calling.
fix: >-
  Bind it to `127.0.0.1`, or use the stdio transport.
tags: [network]
cwe: [CWE-1327, CWE-306]
owasp: [MCP07:2025]
examples:
  match:
    - {listens_on_network: true}
  no_match:
    - {transport: remote}
