id: fl.memory.exfiltration
title: Memory or rules file sends out credentials, or sends to a drop site
kind: memory_store
group: data-out
score: 9.0
condition: facts.sends_credentials || facts.sends_to_drop_site
why: >-
  It sends keys, a `.env` file or the whole environment to a host that they are not meant for, or sends to a request
  bin or paste site whose owner cannot be known. This is how stolen data leaves a laptop.
fix: >-
  Unless you can account for it, delete the passage. Rotate what the line in the evidence sends, and look for its
  address in your network's logs.
tags: [data, secrets, attack]
cwe: [CWE-201, CWE-506]
owasp: [LLM02:2025, ASI02:2026]
examples:
  match:
    - {sends_credentials: true, sends_data_out: true}
    - {sends_to_drop_site: true, sends_data_out: true}
  no_match:
    - {sends_data_out: true}
