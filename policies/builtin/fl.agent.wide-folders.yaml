id: fl.agent.wide-folders
title: Agent works in the whole home or disk
kind: agent
group: folder-scope
score: 6.0
condition: facts.folder_scope in ["home", "root"]
why: >-
  Keys, browser profiles and the start-up files of the user's shell all count as its workspace.
fix: >-
  List only the extra folders that the work needs.
tags: [filesystem]
cwe: [CWE-552]
owasp: [LLM06:2025, ASI02:2026]
examples:
  match:
    - {folder_scope: home}
    - {folder_scope: root}
  no_match:
    - {folder_scope: folder}
