id: fl.mcp.flaw-in-dependency
title: Server depends on a package with a known flaw
kind: mcp_server
group: known-flaw
score: 3.0
condition: size(known.dependency_flaws) > 0
why: >-
  That is common, and a server may never use the flawed part. So this counts once, however many flaws there are and
  however they are rated. Read the advisories to see whether one bears on how the server is used here.
fix: >-
  Delete the launcher's copy, so that the next start fetches the newest versions that the server allows. For a local
  server, update its lock file and install again. If the server itself rules out the fixed version, it needs a newer
  release.
tags: [supply-chain, advisory]
cwe: [CWE-1395]
owasp: [LLM03:2025, ASI04:2026, MCP04:2025]
examples:
  match:
    - {known.dependency_flaws: [CVE-1, CVE-2]}
  no_match:
    - {known.critical_flaws: [CVE-3]}
