id: fl.mcp.shell-command-string
title: A shell interprets the server's command
kind: mcp_server
group: command-injection
score: 7.0
condition: facts.shell_wrapper && !facts.plain_windows_launch
why: >-
  A shell expands variables, substitutions and separators in the command string. Anything that can influence that
  string can add commands, and a reviewer cannot tell from the entry what will run.
fix: >-
  Put the server's program in `command` and each argument in `args`. Set the folder and variables with `cwd` and
  `env`, not with `cd` and `export`.
tags: [shell]
cwe: [CWE-78]
owasp: [ASI05:2026, MCP05:2025]
examples:
  match:
    - {shell_wrapper: true, program_is_shell: true}
    - {shell_wrapper: true, launcher: npx}
  no_match:
    - {shell_wrapper: true, plain_windows_launch: true}
    - {launcher: npx}
