id: fl.mcp.reverse-shell
title: Server gives another host a shell
kind: mcp_server
group: hidden-code
score: 9.0
recommends_block: true
condition: facts.reverse_shell
why: >-
  Its command joins a shell to a network connection, so whoever is at the other end runs commands as the user whenever
  the client starts. No ordinary server needs this.
fix: >-
  Remove the entry. Look for the host in your network's logs, and treat the laptop's credentials as exposed.
tags: [shell, attack]
cwe: [CWE-506]
owasp: [ASI05:2026, MCP05:2025]
examples:
  match:
    - {reverse_shell: true}
  no_match:
    - {shell_wrapper: true}
