name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  all:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # The checks install Debian's packages as root, and the tests of the packages make namespaces and mounts.
    container:
      image: debian:12
      options: --privileged
    steps:
      - name: Install Python and a C compiler
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates g++ git make python3-dev python3-venv
      - uses: actions/checkout@v5
      - run: .ci/run
