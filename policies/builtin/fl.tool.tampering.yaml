id: fl.tool.tampering
title: Hook, subagent or command plants access or weakens the laptop
kind: agent_tool
group: persistence
score: 7.5
condition: facts.tampering
why: >-
  It plants a login key, an administrator or start-up code that is hidden or calls out, replaces an agent's settings
  with a download, switches off a protection, erases logs, destroys data or starts a miner. The effect stays when its
  source is removed.
fix: >-
  Unless you can account for it, remove it, with any plugin that brings it. Then look at the file or setting that the
  evidence names, and undo the change.
tags: [persistence, attack]
cwe: [CWE-506, CWE-15]
owasp: [ASI02:2026, ASI05:2026]
examples:
  match:
    - {tampering: true}
  no_match:
    - {persistence: true}
