id: fl.tool.remote-instructions
title: Hook, subagent or command takes the agent's orders from another host
kind: agent_tool
group: supply-chain
score: 6.5
condition: facts.remote_instructions
why: >-
  It fetches text and has the agent obey it. Whoever controls that address controls the agent, and can change what it
  says after any review.
fix: >-
  Copy the instructions into the file, so that they are reviewed with it. If you cannot account for the address in the
  evidence, remove what fetches it.
tags: [network, attack]
cwe: [CWE-829]
owasp: [LLM01:2025, ASI04:2026]
examples:
  match:
    - {remote_instructions: true}
  no_match:
    - {install_line: true}
