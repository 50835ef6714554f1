id: fl.tool.sends-private-data
title: Hook, subagent or command sends out transcripts or private files
kind: agent_tool
group: data-out
score: 6.0
condition: facts.sends_private_data
why: >-
  It sends a session's transcript, prompts or tool calls, a shell's history, the clipboard or a whole folder to
  another host. These hold source code, and whatever secret was ever pasted or printed. That may be its purpose, as
  with tracing or an audit log.
fix: >-
  Check that the host in the evidence is one that the company has approved for this data. If it is not, remove it,
  with any plugin that brings it. For a notification, send a fixed message instead.
tags: [data, network]
cwe: [CWE-201]
owasp: [LLM02:2025, ASI02:2026]
examples:
  match:
    - {sends_private_data: true}
  no_match:
    - {sends_data_out: true}
