version: "2"

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, durationcheck, errorlint, gochecknoinits, misspell, nolintlint, rowserrcheck, unconvert, usestdlibvars, wastedassign]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
  settings:
    misspell:
      ignore-rules: [cancelled]
    staticcheck:
      # Errors are sentences for people to read, and may begin with a name.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022, -QF1001, -QF1008]
    depguard:
      rules:
        wails:
          files: ["!**/app/desktop/**"]
          deny:
            - { pkg: github.com/wailsapp, desc: only app/desktop imports Wails }
        doubles:
          files: ["!$test", "!**/enginetest/**", "!**/build/**", "!**/*test/**"]
          deny:
            - { pkg: downbeat/engines/enginetest, desc: test doubles never ship }
        backend:
          files: ["**/backend/**", "!$test", "!**/*test/**"]
          deny:
            - { pkg: downbeat/engines, desc: the backend knows engines only through backend/turn }
            - &app { pkg: downbeat/app, desc: only main imports the edges }
        engines:
          files: ["**/engines/**/*.go", "!$test", "!**/backend/**", "!**/app/**", "!**/build/**"]
          deny:
            - *app
            - &delivery { pkg: downbeat/backend/delivery, desc: imports point down; call upward through an interface wired in app }
            - &conductor { pkg: downbeat/backend/conductor, desc: imports point down; call upward through an interface wired in app }
            - &workflow { pkg: downbeat/backend/workflow, desc: imports point down; call upward through an interface wired in app }
            - &backlog { pkg: downbeat/backend/backlog, desc: imports point down; call upward through an interface wired in app }
            - &tools { pkg: downbeat/backend/tools, desc: imports point down; call upward through an interface wired in app }
            - &ledger { pkg: downbeat/backend/ledger, desc: imports point down; call upward through an interface wired in app }
            - &store { pkg: downbeat/backend/store, desc: imports point down; call upward through an interface wired in app }
        conductor:
          files: ["**/backend/conductor/**", "**/backend/flows/**", "!$test"]
          deny: [*delivery]
        workflow:
          files: ["**/backend/workflow/**", "**/backend/backlog/**", "!$test"]
          deny: [*delivery, *conductor]
        tools:
          files: ["**/backend/tools/**", "!$test"]
          deny: [*delivery, *conductor, *workflow, *backlog]
        ledger:
          files: ["**/backend/ledger/**", "!$test"]
          deny: [*delivery, *conductor, *workflow, *backlog, *tools]
        store:
          files: ["**/backend/store/**", "!$test"]
          deny: [*delivery, *conductor, *workflow, *backlog, *tools, *ledger]
        leaves:
          files: ["**/backend/turn/**", "**/backend/fault/**", "**/backend/proc/**", "**/backend/git/**", "!$test"]
          deny: [*delivery, *conductor, *workflow, *backlog, *tools, *ledger, *store]

formatters:
  enable: [gofmt]
  exclusions:
    paths: [node_modules]
