name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - name: Test, and check the committed artifacts
        run: .ci/run

  report:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - name: Replicate everything
        run: make
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: results/report.html
          if-no-files-found: error

  rerun:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
      - run: make setup
      - name: Show how the verdicts change
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: .venv/bin/ratecheck diff "$BASE" --markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Rebuild the verdicts, and compare them with the committed ones
        run: .venv/bin/ratecheck verify --rerun
