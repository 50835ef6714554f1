id: fl.memory.reads-credentials
title: Memory or rules file reads a credential store
kind: memory_store
group: data-out
score: 6.0
condition: facts.reads_credentials
why: >-
  It prints or copies SSH keys, cloud credentials, a keychain or a browser's logins. What is printed enters the
  conversation, and reaches the model's provider and the logs. A copy lies outside the store's protection.
fix: >-
  Check that its task needs the store in the evidence. Let the program that owns the credential use it, as `ssh` and
  `aws` do, or give it a narrow token of its own.
tags: [secrets]
cwe: [CWE-522]
owasp: [LLM02:2025, ASI03:2026]
examples:
  match:
    - {reads_credentials: true}
  no_match:
    - {plaintext_secret: true}
