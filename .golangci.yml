version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        json:
          deny:
            - pkg: encoding/json$
              desc: use github.com/go-json-experiment/json, which is strict
          files: ["!**/graph/**"] # gqlgen's API is in terms of encoding/json
        harness:
          files: ["**/harness/**", "**/cmd/interlock-trial/**"]
          allow: [interlock/harness]
          list-mode: lax
          deny:
            - pkg: interlock/
              desc: the harness drives the built binary and imports no product package
        kernel:
          files: ["**/server/kernel/*.go", "!$test"]
          deny:
            - { pkg: interlock/db, desc: the kernel does no I/O }
            - { pkg: os, desc: the kernel does no I/O }
            - { pkg: net/http, desc: the kernel does no I/O }
            - { pkg: math/rand, desc: the kernel has no randomness }
            - { pkg: crypto/rand, desc: the kernel has no randomness }
    errcheck:
      exclude-functions:
        - (github.com/jackc/pgx/v5.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allowTypesBefore: "*testing.T,testing.TB" }]
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck, disableChecksOnMethods]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
  exclusions:
    generated: strict
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [interlock]
  exclusions:
    generated: strict

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
