id: fl.mcp.container-privileged
title: Server's container is privileged
kind: mcp_server
group: host-access
score: 7.5
condition: facts.container_privileged
why: >-
  A privileged container reaches the host's devices and kernel, and can leave its confinement at will.
fix: >-
  Remove `--privileged` and options of like effect. Add back only the one capability or device that it needs.
tags: [container, privilege]
cwe: [CWE-250]
owasp: [ASI03:2026, MCP02:2025]
examples:
  match:
    - {container_privileged: true}
  no_match:
    - {container_host_network: true}
