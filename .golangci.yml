version: "2"
run:
  build-tags: [moto, smoke]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    depguard:
      rules:
        aws-sdk:
          files: ["!**/provider/**", "!**/internal/ec2sim/*_test.go"]
          deny:
            - {pkg: github.com/aws, desc: only provider speaks to AWS}
        bbolt:
          files: ["!**/state/**"]
          deny:
            - {pkg: go.etcd.io/bbolt, desc: only state opens the database}
        front-ends:
          files: ["**/ui/**", "**/internal/cli/**", "!$test"]
          deny:
            - {pkg: github.com/zonedeck/zonedeck/provider, desc: go through the engine}
            - {pkg: github.com/zonedeck/zonedeck/state, desc: go through the engine}
            - {pkg: github.com/zonedeck/zonedeck/internal/ec2sim, desc: go through the engine}
        engine:
          files: ["**/internal/engine/**", "!$test"]
          deny:
            - {pkg: github.com/zonedeck/zonedeck/ui, desc: the engine knows no front end}
            - {pkg: github.com/zonedeck/zonedeck/internal/cli, desc: the engine knows no front end}
            - {pkg: github.com/zonedeck/zonedeck/internal/ec2sim, desc: the engine cannot tell the demo from AWS}
        pure:
          files: ["**/internal/placement/**", "!$test"]
          deny:
            - {pkg: os, desc: placement does no I/O}
            - {pkg: net/http, desc: placement does no I/O}
            - {pkg: github.com/zonedeck/zonedeck/internal/engine, desc: imports point from the engine to placement}
        spec:
          files: ["**/internal/spec/**", "!$test"]
          deny:
            - {pkg: github.com/zonedeck/zonedeck/internal/engine, desc: imports point from the engine to spec}
            - {pkg: github.com/zonedeck/zonedeck/internal/placement, desc: imports point from placement to spec}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
