name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.script }}
    # The parts of .ci/run, side by side.
    strategy:
      fail-fast: false
      matrix:
        script: [test, lint, check-toolchains gcc-13, check-toolchains gcc-newest]
    runs-on: ubuntu-latest
    # The toolkit without a GPU: tests that need one skip.
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - if: startsWith(matrix.script, 'check-toolchains')
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: bash scripts/${{ matrix.script }}
