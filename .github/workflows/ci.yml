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
    # The two halves of .ci/run, side by side.
    strategy:
      fail-fast: false
      matrix:
        script: [test, lint]
    runs-on: ubuntu-latest
    # The toolkit without a GPU: tests that need one skip.
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: bash scripts/${{ matrix.script }}
