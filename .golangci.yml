version: "2"

run:
  timeout: 30m
  build-tags:
    - archive

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
    paths:
      - node_modules

formatters:
  enable:
    - gofumpt
  settings:
    gofumpt:
      # Our module paths have no dot, and would pass for the standard library.
      module-path: headroom

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
