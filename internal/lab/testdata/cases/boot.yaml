name: lab
ttl: 2h
pools:
  - instanceTypes: [t3.medium]
    os: debian-13
    userData: |
      #cloud-config
      write_files:
        - {path: /srv/greeting, content: "grüß dich, $USER"}
      runcmd:
        - echo ran >>/srv/runs
