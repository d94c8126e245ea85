# libdoctor's own build goes through its own action.
name: gate
on: [push, pull_request]

permissions:
  contents: read
  actions: read
  security-events: write

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: scripts/build release
      - uses: ./
        with:
          targets: |
            build/release/bin/libdoctor
            build/release/lib
          fail-on: warning
