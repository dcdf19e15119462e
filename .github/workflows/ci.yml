name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable && rustup default stable
      - run: cargo fmt --check
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    permissions:
      contents: write
    strategy:
      max-parallel: 1
      matrix:
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable && rustup default stable
      - run: cargo build --release --locked
      - name: Attach the binary to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          archive="codeanalyze-$GITHUB_REF_NAME-$(rustc --print host-tuple).tar.gz"
          tar czf "$archive" README.md LICENSE-MIT LICENSE-APACHE -C target/release codeanalyze
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --draft --notes-file CHANGELOG.md
          gh release upload "$GITHUB_REF_NAME" "$archive"
