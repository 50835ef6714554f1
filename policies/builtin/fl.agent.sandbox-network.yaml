id: fl.agent.sandbox-network
title: Agent's sandbox reaches any host
kind: agent
group: sandbox
score: 2.5
condition: facts.sandbox_network
why: >-
  A sandboxed command can still send whatever it reads to any address.
fix: >-
  Switch the sandbox's network off, or list the hosts that builds need.
tags: [sandbox, network]
cwe: [CWE-923]
owasp: [LLM02:2025, ASI02:2026]
examples:
  match:
    - {sandbox_network: true}
  no_match:
    - {sandbox: "on"}
