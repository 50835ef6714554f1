id: fl.agent.approval-off-unsandboxed
title: Agent never asks, and has no sandbox
kind: agent
group: approval
score: 7.5
condition: facts.approval_off && facts.sandbox in ["off", "default-off"]
why: >-
  Nothing stands between a line of text in a web page, ticket or repository and a command on this laptop.
fix: >-
  Change the setting in the evidence to a mode that asks: `default` in Claude Code, `on-request` in Codex,
  `allowlist` in Cursor, `false` in VS Code. Where work must run unattended, switch the sandbox on or use a
  disposable container.
tags: [approval, sandbox]
cwe: [CWE-250, CWE-862]
owasp: [LLM06:2025, ASI05:2026]
examples:
  match:
    - {approval_off: true, sandbox: "off"}
    - {approval_off: true, sandbox: default-off}
  no_match:
    - {approval_off: true, sandbox: "on"}
    - {sandbox: "off"}
