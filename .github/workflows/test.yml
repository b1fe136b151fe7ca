name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # The visual baselines are drawn by Debian's Chromium, which `cargo xtask test` installs.
    container:
      image: rust:1.95-bookworm
      options: --init --ipc=host
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
        with:
          workspaces: |
            .
            bench
      - run: cargo xtask test
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: playwright-results
          path: playwright/test-results
          if-no-files-found: ignore
