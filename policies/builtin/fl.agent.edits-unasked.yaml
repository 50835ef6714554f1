id: fl.agent.edits-unasked
title: Agent edits files without approval
kind: agent
group: approval
score: 2.0
condition: facts.edits_unasked && !facts.approval_off
why: >-
  A common convenience. An injected instruction can change build scripts or tests that the user later runs.
fix: >-
  Read the diff before running anything, or keep the prompt in repositories that you do not trust.
tags: [approval]
cwe: [CWE-862]
owasp: [LLM06:2025]
examples:
  match:
    - {edits_unasked: true}
  no_match:
    - {approval_mode: default}
