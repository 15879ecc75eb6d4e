name: Newest clients
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: rust:1-trixie
      # The suite seals each client in namespaces of its own.
      options: --privileged
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: lts/*
      - run: apt-get update -qq && apt-get install -qq -y --no-install-recommends python3 tmux libfaketime
      # The clients' logs hold their vendors' prompts, so only the table is published.
      - run: checks/conformance/run --newest | tee "$GITHUB_STEP_SUMMARY"
        shell: bash
