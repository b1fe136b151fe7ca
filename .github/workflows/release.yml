name: Release

# A tag makes a draft release. A run by hand only builds and tries the archives.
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
  archive:
    strategy:
      fail-fast: false
      matrix:
        # A Linux binary needs the C library that it was built with, so these are the oldest runners.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-14, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      # The example agent and the manual are embedded, and must be the same bytes everywhere.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo xtask dist
      - name: Try the archive outside the checkout
        working-directory: ${{ runner.temp }}
        run: |
          mkdir trial && cd trial
          if [ "$RUNNER_OS" = Windows ]; then
            unzip -q "$GITHUB_WORKSPACE"/target/dist/*.zip
          else
            tar -xzf "$GITHUB_WORKSPACE"/target/dist/*.tar.gz
          fi
          mv tiny-harness-* unpacked
          export PATH="$PWD/unpacked:$PATH"
          if [ "$GITHUB_REF_TYPE" = tag ]; then
            test "$(tiny-harness --version)" = "tiny-harness ${GITHUB_REF_NAME#v}"
          fi
          tiny-harness init agent && cd agent
          tiny-harness doctor
          tiny-harness eval golden
          tiny-harness serve &
          trap 'kill $!' EXIT
          curl --fail --silent --retry 10 --retry-connrefused --output page.html http://127.0.0.1:8080/ui/
          grep --quiet '<script' page.html
          tiny-harness send "How long do I have to return something?" | grep "30 days"
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.os }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip
          if-no-files-found: error

  dependencies:
    uses: ./.github/workflows/dependencies.yml

  publish:
    if: github.ref_type == 'tag'
    needs: [archive, dependencies]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: archive-*
          path: release
          merge-multiple: true
      - name: Make a draft release
        working-directory: release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cp ../schemas/config.json tiny-harness.schema.json
          sha256sum tiny-harness* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
