id: fl.mcp.program-is-shell
title: The server's program is a shell
kind: mcp_server
group: command-injection
score: 6.5
condition: facts.program_is_shell && !facts.plain_windows_launch
why: >-
  The client starts a shell, not the server. Approving the entry approves whatever that shell is later told to
  run, and rules that go by the program's name cannot tell this server from any other.
fix: >-
  Start the server's own program directly. If it needs a launch script, make the script executable and name it in
  `command`.
tags: [shell]
cwe: [CWE-78]
owasp: [ASI05:2026, MCP05:2025]
examples:
  match:
    - {program_is_shell: true}
  no_match:
    - {program_is_shell: true, plain_windows_launch: true}
    - {shell_wrapper: true}
