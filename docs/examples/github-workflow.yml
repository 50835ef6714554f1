name: Agent reach
on:
  pull_request:
  push:
    branches: [main]
permissions:
  actions: read
  contents: read
  security-events: write
jobs:
  fleetlens:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "git+https://git.example.com/security/fleetlens.git@COMMIT"
      - name: Check
        shell: bash # sets pipefail, so that tee keeps the exit code
        run: |
          gate=(fleetlens check --project . --baseline .fleetlens-baseline.json --fail-on high)
          "${gate[@]}" --format sarif > "$RUNNER_TEMP/fleetlens.sarif" || true
          "${gate[@]}" | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: ${{ runner.temp }}/fleetlens.sarif
          category: fleetlens
