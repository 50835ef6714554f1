id: fl.mcp.credential-folder
title: Server is given a folder of credentials
kind: mcp_server
group: folder-scope
score: 6.0
condition: facts.credential_folder
why: >-
  It can read every key in that folder, not only the one that it needs.
fix: >-
  Give it a single narrow credential of its own, and take the folder away.
tags: [filesystem, secrets]
cwe: [CWE-522]
owasp: [LLM02:2025, ASI03:2026, MCP01:2025]
examples:
  match:
    - {credential_folder: true}
  no_match:
    - {folder_scope: folder}
