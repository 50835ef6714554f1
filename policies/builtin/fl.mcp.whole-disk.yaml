id: fl.mcp.whole-disk
title: Server is given the whole disk
kind: mcp_server
group: folder-scope
score: 6.5
condition: facts.folder_scope == "root"
why: >-
  An injected instruction can read or change any file that the user can, keys and browser profiles included.
fix: >-
  Give it only the project folders that it works in.
tags: [filesystem]
cwe: [CWE-552]
owasp: [LLM06:2025, ASI02:2026, MCP02:2025]
examples:
  match:
    - {folder_scope: root}
  no_match:
    - {folder_scope: home}
    - {folder_scope: folder}
