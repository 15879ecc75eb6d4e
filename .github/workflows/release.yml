name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
env:
  GH_TOKEN: ${{ github.token }}
  GH_REPO: ${{ github.repository }}
jobs:
  draft:
    runs-on: ubuntu-latest
    steps:
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes
  binaries:
    needs: draft
    strategy:
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - shell: bash
        run: |
          cargo install --locked --path . --root dist
          dist/bin/ctxrot stats testdata/checkout.jsonl
          dist/bin/ctxrot man > dist/ctxrot.1
          cp README.md LICENSE dist
          archive="ctxrot-$GITHUB_REF_NAME-$(rustc --print host-tuple).tar.gz"
          tar -czf "$archive" -C dist bin ctxrot.1 README.md LICENSE
          gh release upload "$GITHUB_REF_NAME" "$archive"
