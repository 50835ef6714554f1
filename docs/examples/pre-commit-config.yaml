repos:
  - repo: local
    hooks:
      - id: fleetlens
        name: Agent reach
        language: python
        additional_dependencies: ["git+https://git.example.com/security/fleetlens.git@COMMIT"]
        entry: fleetlens check --project . --baseline .fleetlens-baseline.json
        pass_filenames: false
        always_run: true
