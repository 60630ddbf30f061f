# The regression gate and the GPU tests, on a self-hosted GPU runner; docs/gate.md says how to switch it on.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Two nights at once would slow each other.
concurrency: nightly

jobs:
  gate:
    if: vars.CUMEM_HISTORY != ''
    runs-on: [self-hosted, linux, "${{ vars.CUMEM_RUNNER_LABEL || 'gpu' }}"]
    timeout-minutes: 90
    env:
      CUMEM_HISTORY: ${{ vars.CUMEM_HISTORY }}
    steps:
      - uses: actions/checkout@v4

      - name: Build
        run: |
          cmake -S . -B build -DCMAKE_BUILD_TYPE=Release
          cmake --build build --target cumem_bench --parallel "$(nproc)"
          python3 -m venv .venv
          .venv/bin/pip install --quiet .

      - name: Measure and judge
        run: >-
          .venv/bin/cumem nightly --bench build/cumem_bench --history "$CUMEM_HISTORY"
          --commit "$GITHUB_SHA" --markdown out/summary.md --junit out/junit.xml --html out/trend.html

      # After the gate, which they would disturb. Without a GPU they would all skip.
      - name: Test on the GPU
        if: ${{ !cancelled() }}
        run: nvidia-smi --list-gpus && scripts/test

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('out/summary.md') != '' }}
        run: cat out/summary.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: nightly
          path: out/
