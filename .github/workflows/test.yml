name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: linux/amd64, runner: ubuntu-24.04}
          - {name: linux/arm64, runner: ubuntu-24.04-arm}
          - {name: linux/arm64 by Apple's rules, runner: ubuntu-24.04-arm, flags: -tags=applerules}
          - {name: darwin/arm64, runner: macos-15}
          - {name: darwin/amd64, runner: macos-15-intel}
    env:
      GOFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
      # With CI set, a test fails if it lacks one of the Debian packages that .ci/run installs.
      - run: env -u CI make test
      - name: Litmus programs
        if: ${{ !cancelled() }}
        run: |
          make build
          javac -d bin/litmus tests/testdata/runtime/Litmus.java
          for mode in -Xint -Xmixed -XX:+UseBaselineCPU; do
            bin/bromo "$mode" -cp bin/litmus Litmus 20000 | tee bin/litmus/out
            if grep -v ': 0 forbidden$' bin/litmus/out; then exit 1; fi
          done
        shell: bash

  windows:
    name: windows/amd64
    runs-on: windows-2025
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
      - run: go run ./cmd/bromo examples/hello/Hello.java
      - run: env -u CI go test -timeout 40m . ./diaghttp ./tests/guest ./tests/windows ./internal/jdk/natives
        shell: bash
