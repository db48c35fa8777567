name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu on offer, so that the programs run with an old C library.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install stable --profile minimal && rustup default stable

      - name: Build the programs
        run: cargo install --locked --path crates/cli --root programs
      - run: .ci/smoke programs/bin/rkbs
      # An archive keeps the files executable.
      - run: tar -czf "rkbs-$RUNNER_OS-$RUNNER_ARCH.tar.gz" LICENSE-* -C programs/bin .

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: "2_28"
      - run: python -m pip install dist/*.whl pandas
      - run: .ci/smoke rkbs python

      - uses: actions/upload-artifact@v4
        with:
          name: rkbs-${{ matrix.os }}
          path: |
            dist/*.whl
            rkbs-*.tar.gz

  sdist:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: python -m pip install maturin && maturin sdist --out dist
      - run: python -m pip install dist/*.tar.gz pandas
      - run: .ci/smoke rkbs python
      - uses: actions/upload-artifact@v4
        with:
          name: rkbs-sdist
          path: dist/*.tar.gz
