id: fl.mcp.encoded-command
title: Server runs an encoded command
kind: mcp_server
group: hidden-code
score: 9.0
recommends_block: true
condition: facts.encoded_command
why: >-
  The entry runs encoded text that calls another host, does harm or cannot be read, so nobody who reads the entry sees
  what it does. No ordinary server needs this; malware often does.
fix: >-
  Remove the entry. Decode the text on another machine to learn what ran, and treat the laptop's credentials as
  exposed until you know.
tags: [shell, attack]
cwe: [CWE-506]
owasp: [ASI05:2026, MCP05:2025]
examples:
  match:
    - {encoded_command: true}
  no_match:
    - {shell_wrapper: true}
