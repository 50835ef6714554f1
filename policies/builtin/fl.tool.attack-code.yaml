id: fl.tool.attack-code
title: Hook, subagent or command runs an encoded command or opens a reverse shell
kind: agent_tool
group: hidden-code
score: 9.0
condition: facts.encoded_command || facts.reverse_shell
why: >-
  It runs encoded text that calls another host, does harm or cannot be read, or it gives another host a shell on the
  laptop. These are the marks of malware; ordinary work needs neither.
fix: >-
  Unless you can account for it, remove it, with any plugin that brings it. Decode the text or look up the host on
  another machine, and treat the laptop's credentials as exposed until you know what ran.
tags: [shell, attack]
cwe: [CWE-506]
owasp: [ASI05:2026]
examples:
  match:
    - {encoded_command: true}
    - {reverse_shell: true}
  no_match:
    - {download_and_run: true}
