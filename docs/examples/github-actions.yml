# .github/workflows/offline.yml in the client's repository.
# The repository variable WLS_KIT_URL is the Git URL of this test kit, and WLS_KIT_REV the commit to use.
name: Offline tests
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  offline:
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    timeout-minutes: 30
    env:
      WLS_KIT_URL: ${{ vars.WLS_KIT_URL }}
      WLS_KIT_REV: ${{ vars.WLS_KIT_REV }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 26
      - name: Build the client
        run: npm ci && npm run build

      - name: Install the browser
        run: apt-get update && apt-get install -y chromium-headless-shell chromium-driver
      - uses: actions/cache@v4
        id: harness
        with:
          path: .wls
          key: wls-harness-${{ vars.WLS_KIT_REV }}
      - name: Install the harness
        if: steps.harness.outputs.cache-hit != 'true'
        run: cargo install --locked --root .wls --git "$WLS_KIT_URL" --rev "$WLS_KIT_REV" wls-harness

      - name: Test the client
        run: .wls/bin/wls-harness run --client profile.yaml --report-dir wls-report

      - name: Show the summary
        if: ${{ !cancelled() }}
        run: test ! -f wls-report/summary.md || cat wls-report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: wls-report
          path: wls-report
