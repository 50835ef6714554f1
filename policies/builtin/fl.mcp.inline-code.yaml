id: fl.mcp.inline-code
title: Server's code is written in the configuration
kind: mcp_server
group: unreviewed-code
score: 4.0
condition: facts.inline_code
why: >-
  Code inside a settings file escapes code review, dependency checks and endpoint scanners.
fix: >-
  Move the code into a file under version control, and start that.
tags: [supply-chain]
cwe: [CWE-94]
owasp: [ASI05:2026]
examples:
  match:
    - {inline_code: true}
  no_match:
    - {command: python}
