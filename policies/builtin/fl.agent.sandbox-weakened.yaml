id: fl.agent.sandbox-weakened
title: Agent's sandbox has holes
kind: agent
group: sandbox
score: 2.5
condition: size(facts.sandbox_weakeners) > 0
why: >-
  The sandbox is on, but a setting lets some commands out of it, so it protects less than its user may think.
fix: >-
  Remove the settings that the evidence names, or narrow them to what the work needs.
tags: [sandbox]
cwe: [CWE-653]
owasp: [ASI05:2026]
examples:
  match:
    - {sandbox: "on", sandbox_weakeners: [enableWeakerNestedSandbox]}
  no_match:
    - {sandbox: "on"}
