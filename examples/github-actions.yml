# Save as .github/workflows/audit.yml. Set the variable MGS_SOURCE to this project's git address, pinned to a
# commit (git+https://HOST/OWNER/mgs@COMMIT), and the secret OPENAI_API_KEY.
name: Bias audit
on: [pull_request, workflow_dispatch]
permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14"
      # The default build of torch brings several gigabytes of GPU libraries.
      - run: pip install torch --index-url https://download.pytorch.org/whl/cpu
      - run: pip install "$MGS_SOURCE"
        env:
          MGS_SOURCE: ${{ vars.MGS_SOURCE }}
      # Any exit code but 0 fails the job, an inconclusive audit included.
      - run: mgs-audit --model gpt-6-luna --requirements requirements.yaml --out audit
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      # The conclusion, on the job's page. A run that stops on bad input writes none.
      - run: cat audit/summary.md >> "$GITHUB_STEP_SUMMARY"
        if: always() && hashFiles('audit/summary.md') != ''
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: audit
          path: audit
