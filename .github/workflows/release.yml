# Builds every package, tries each on every system, and attaches them to a draft release.
# Nothing goes to a registry. The steps are the scripts in .github/release/.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    outputs:
      tag: ${{ steps.version.outputs.tag }}
    steps:
      - &checkout
        uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: version
        run: .github/release/build.sh tag >>"$GITHUB_OUTPUT"

  native:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        # Named as Java's loader names them.
        system: &systems
          - { name: linux-x86_64, runner: ubuntu-24.04 }
          - { name: linux-aarch64, runner: ubuntu-24.04-arm }
          - { name: darwin-x86_64, runner: macos-15-intel }
          - { name: darwin-aarch64, runner: macos-15 }
          - { name: windows-x86_64, runner: windows-2025 }
    runs-on: ${{ matrix.system.runner }}
    env: &system
      SYSTEM: ${{ matrix.system.name }}
    steps:
      - *checkout
      - if: runner.os == 'macOS'
        run: |
          brew install gnu-tar
          echo "$(brew --prefix gnu-tar)/libexec/gnubin" >>"$GITHUB_PATH"
      - run: .github/release/build.sh native
      - uses: actions/upload-artifact@v7
        with:
          name: assets-native-${{ matrix.system.name }}
          path: target/assets
          if-no-files-found: error
      - uses: actions/upload-artifact@v7
        with:
          name: jni-${{ matrix.system.name }}
          path: target/jni
          if-no-files-found: error

  wheel:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        system: *systems
        python: ["3.10", "3.11", "3.12", "3.13", "3.14", "3.14t", "3.15", "3.15t"]
    runs-on: ${{ matrix.system.runner }}
    env: *system
    steps:
      - *checkout
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: .github/release/build.sh wheel
      - run: .github/release/smoke.sh wheel
      - uses: actions/upload-artifact@v7
        with:
          name: assets-wheel-${{ matrix.system.name }}-${{ matrix.python }}
          path: target/assets
          if-no-files-found: error

  packages:
    needs: native
    runs-on: ubuntu-24.04
    env:
      SYSTEM: linux-x86_64
    steps:
      - *checkout
      - &java
        uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - &node
        uses: actions/setup-node@v6
        with:
          node-version: 22
          package-manager-cache: false
      # Ubuntu's wasm-opt is too old for what Rust emits.
      - run: |
          "$CONDA/bin/conda" create --yes --prefix "$RUNNER_TEMP/binaryen" --override-channels -c conda-forge binaryen
          echo "$RUNNER_TEMP/binaryen/bin" >>"$GITHUB_PATH"
      - uses: actions/download-artifact@v8
        with:
          pattern: assets-native-*
          path: target/native-assets
          merge-multiple: true
      - uses: actions/download-artifact@v8
        with:
          pattern: jni-*
          path: target/jni
          merge-multiple: true
      - run: .github/release/build.sh packages
      - run: .github/release/smoke.sh crate
      - uses: actions/upload-artifact@v7
        with:
          name: assets-packages
          path: target/assets
          if-no-files-found: error

  smoke:
    needs: packages
    strategy:
      fail-fast: false
      matrix:
        system: *systems
    runs-on: ${{ matrix.system.runner }}
    env: *system
    steps:
      - *checkout
      - *java
      - *node
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - if: runner.os == 'macOS'
        run: brew install php composer
      - uses: actions/download-artifact@v8
        with:
          pattern: assets-{native-*,packages}
          path: target/assets
          merge-multiple: true
      - run: .github/release/smoke.sh command c php jar npm

  # The only job that may write. It runs none of the project's code.
  draft:
    needs: [version, wheel, smoke]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: assets-*
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          TAG: ${{ needs.version.outputs.tag }}
        run: |
          sha256sum -- bloomwire* >SHA256SUMS
          gh release create "$TAG" --draft --target "$GITHUB_SHA" --title "Bloomwire $TAG" \
            --notes "CHANGELOG.md says what is new." -- bloomwire* SHA256SUMS
