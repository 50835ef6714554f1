id: fl.mcp.whole-home
title: Server is given the whole home folder
kind: mcp_server
group: folder-scope
score: 6.0
condition: facts.folder_scope == "home"
why: >-
  The home folder holds SSH keys, cloud credentials and the start-up files of the user's shell. An injected
  instruction can read or change them all.
fix: >-
  Give it only the project folders that it works in.
tags: [filesystem]
cwe: [CWE-552]
owasp: [LLM06:2025, ASI02:2026, MCP02:2025]
examples:
  match:
    - {folder_scope: home}
  no_match:
    - {folder_scope: folder}
