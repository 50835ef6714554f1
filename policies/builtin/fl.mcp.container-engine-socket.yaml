id: fl.mcp.container-engine-socket
title: Server's container holds the engine's socket
kind: mcp_server
group: host-access
score: 7.5
condition: facts.container_engine_socket
why: >-
  With the socket, the server can start another container that mounts the whole disk. The container isolates
  nothing.
fix: >-
  Remove the socket's mount. If the server must manage containers, give it a proxy that allows only the calls it
  needs.
tags: [container, privilege]
cwe: [CWE-250]
owasp: [ASI03:2026, MCP02:2025]
examples:
  match:
    - {container_engine_socket: true}
  no_match:
    - {launcher: docker}
