id: fl.mcp.container-host-network
title: Server's container shares the host's network
kind: mcp_server
group: host-access
score: 4.0
condition: facts.container_host_network
why: >-
  The server reaches every service that listens on the laptop's loopback address, where many ask for no password.
fix: >-
  Drop `--network host`, and reach the one service that it needs through `host.docker.internal` or a named
  network.
tags: [container, network]
cwe: [CWE-653]
owasp: [MCP02:2025]
examples:
  match:
    - {container_host_network: true}
  no_match:
    - {launcher: docker}
