# Save as .github/workflows/<< job.name >>.yml on the default branch.
name: << job.name >>

on:
  schedule:
    - cron: "<< job.at.minute >> << job.at.hour >> * * *" # << job.clock >> UTC
  workflow_dispatch:
    inputs:
      new_baseline:
        description: Accept the model as it is now, and compare later runs with this one
        type: boolean
        default: false

permissions:
  contents: read

# Two runs at once would each save a history that lacks the other.
concurrency: << key >>

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "<< python >>"

{% if "pdf" in job.settings.formats %}
      - name: Install Pango
        run: |
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0

{% endif %}
      - name: Install reportgen
        run: |
          python -m pip install << packages >>

      - name: Restore the history
        id: history
        uses: actions/cache/restore@v5
        with:
          path: reportgen-history
          key: << key >>:${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: "<< key >>:"

      - name: Notice a lost history
        if: steps.history.outputs.cache-matched-key == '' && !inputs.new_baseline
        run: |
          if [ "$GITHUB_RUN_NUMBER" -gt 1 ]; then
{% if needs_history %}
            echo "::error::The history is gone. Run this workflow by hand, with a new baseline."
            exit 1
{% else %}
            echo "::warning::The history is gone, so this run starts a new one."
{% endif %}
          fi

      - name: Audit
        env:
          NEW_BASELINE: ${{ inputs.new_baseline && 'yes' || '' }}
{% if job.needs_password %}
          << password >>: ${{ secrets.<< password >> }}
{% endif %}
        run: |
          << command >> \
            --out reportgen-report --history reportgen-history ${NEW_BASELINE:+--new-baseline}

      - name: Save the history, whatever the verdict
        if: always() && steps.history.outcome == 'success'
        uses: actions/cache/save@v5
        with:
          path: reportgen-history
          key: ${{ steps.history.outputs.cache-primary-key }}

      - name: Post the summary
        if: always()
        run: |
          if [ -f reportgen-report/summary.md ]; then
            cat reportgen-report/summary.md
          else
            echo "The audit did not finish. The log says why."
          fi >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the report and the history
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: << job.name >>
          path: |
            reportgen-report
            reportgen-history
          if-no-files-found: ignore
          retention-days: 30
