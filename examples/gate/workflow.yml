# For .github/workflows/. The job fails on a significant regression, and its page shows the tables.
name: Evaluation
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # In your project, install nofluke from its git URL, and write the candidate's outputs here.
      - run: pip install .
      - run: >-
          nofluke compare examples/tickets/gold.csv
          released=examples/tickets/words.csv candidate=examples/tickets/chars.csv
          --gate -o gate.md
      - if: always()
        run: cat gate.md >> "$GITHUB_STEP_SUMMARY"
