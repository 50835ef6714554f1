id: fl.agent.tls-verification-off
title: Certificate checks are off for an agent
kind: agent
group: transport
score: 5.0
condition: facts.tls_verification_off
why: >-
  Anyone on the network path can pose as the model's endpoint, read the API key and choose the agent's next
  command.
fix: >-
  Switch the checks back on. For a company certificate, name its authority, as with `NODE_EXTRA_CA_CERTS`.
tags: [transport]
cwe: [CWE-295]
owasp: [ASI07:2026]
examples:
  match:
    - {tls_verification_off: true}
  no_match:
    - {approval_mode: default}
