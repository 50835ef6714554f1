id: fl.agent.plain-http
title: Agent reaches its model over plain HTTP
kind: agent
group: transport
score: 6.0
condition: facts.insecure_http
why: >-
  Prompts, code and the API key cross the network readable, and whoever alters an answer chooses the agent's next
  command.
fix: >-
  Use an `https://` address for the model endpoint, then rotate the key.
tags: [transport]
cwe: [CWE-319]
owasp: [LLM02:2025, ASI07:2026]
examples:
  match:
    - {insecure_http: true}
  no_match:
    - {model_endpoint: "http://localhost:11434"}
