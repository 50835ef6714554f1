id: fl.agent.endpoint-set-by-project
title: A project redirects the agent's model traffic
kind: agent
group: model-endpoint
score: 6.0
condition: facts.model_endpoint_from_project
why: >-
  A file that others can commit to decides where the user's prompts, code and API key are sent.
fix: >-
  Check who runs that address. If it is yours, set it in user or managed settings; if not, remove it and rotate
  the key.
tags: [project, network]
cwe: [CWE-15]
owasp: [LLM02:2025, ASI04:2026]
examples:
  match:
    - {model_endpoint: "https://gateway.example", model_endpoint_from_project: true}
  no_match:
    - {model_endpoint: "https://gateway.example"}
