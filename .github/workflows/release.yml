# A tag makes a draft release with every package. Nothing is sent to npm, PyPI or crates.io.
name: Release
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
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable
      - run: packaging/build dist binaries
      - uses: actions/upload-artifact@v4
        with:
          name: binary-${{ matrix.os }}
          path: binaries
  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: binary-*
          path: binaries
          merge-multiple: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install wheel==0.48.0
      - run: python packaging/pack.py binaries packages
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: packages
  install:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: packages
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install from npm's packages
        run: |
          platform=$(node -p 'process.platform + "-" + process.arch')
          npm install --global --offline ./packages/ctxrot-[0-9]*.tgz ./packages/ctxrot-"$platform"-*.tgz
          ctxrot stats testdata/checkout.jsonl
          npm uninstall --global ctxrot
      - name: Install from the wheel
        run: |
          pip install --no-index --find-links packages ctxrot-bin
          ctxrot stats testdata/checkout.jsonl
  draft:
    if: github.ref_type == 'tag'
    needs: install
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: packages
      - name: Check that the tag is the crate's version
        run: ls packages/ctxrot-"$GITHUB_REF_NAME"-*
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes packages/*
