name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-latest
    container:
      image: rust:1-trixie
      # The conformance suite seals each client in namespaces of its own.
      options: --privileged
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update -qq && apt-get install -qq -y --no-install-recommends npm
      - run: .ci/run
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable
      - run: cargo test --locked --no-fail-fast
