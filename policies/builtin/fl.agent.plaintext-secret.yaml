id: fl.agent.plaintext-secret
title: Credential in plain text in an agent's settings
kind: agent
group: plaintext-secret
score: 6.5
condition: facts.plaintext_secret
why: >-
  Any program or agent that reads this file has the credential. Files like it end up in repositories, backups and
  pasted bug reports.
fix: >-
  Rotate the credential. Then use the client's own sign-in, or have a helper fetch it from a password manager.
tags: [secrets]
cwe: [CWE-312, CWE-798]
owasp: [LLM02:2025, MCP01:2025]
examples:
  match:
    - {plaintext_secret: true}
  no_match:
    - {approval_mode: default}
