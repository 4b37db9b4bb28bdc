version: 2
project_name: zonedeck

before:
  hooks:
    - go run ./internal/manual
    - sh -c 'gzip -9n manpages/*.1'

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - files: [LICENSE, README*, completions/*, manpages/*, docs/*, examples/*]

nfpms:
  - formats: [deb, rpm]
    file_name_template: "{{ .ConventionalFileName }}"
    description: Find a zone that offers your EC2 machines, build them there, and leave nothing behind
    maintainer: The zonedeck authors
    license: MIT
    section: utils
    overrides:
      deb:
        recommends: [openssh-client]
      rpm:
        recommends: [openssh-clients]
    contents:
      - {src: manpages/*.1.gz, dst: /usr/share/man/man1/}
      - {src: completions/zonedeck.bash, dst: /usr/share/bash-completion/completions/zonedeck}
      - {src: completions/zonedeck.fish, dst: /usr/share/fish/vendor_completions.d/zonedeck.fish}
      - {src: completions/zonedeck.zsh, dst: /usr/share/zsh/vendor-completions/_zonedeck, packager: deb}
      - {src: completions/zonedeck.zsh, dst: /usr/share/zsh/site-functions/_zonedeck, packager: rpm}
      - {src: LICENSE, dst: /usr/share/doc/zonedeck/copyright, packager: deb}
      - {src: LICENSE, dst: /usr/share/licenses/zonedeck/LICENSE, packager: rpm, type: license}

checksum:
  name_template: checksums.txt

# Named here, so that a clone with no remote, or a local one, builds too.
release:
  github: {owner: zonedeck, name: zonedeck}
