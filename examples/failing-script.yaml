# A script that fails, to rehearse that with --demo, where a script's echo and exit are played and nothing else is.
name: failing-script
ttl: 1h
pools:
  - {name: cpu, count: 2, instanceTypes: [m5.large]}
software:
  containerRuntime: docker
  scripts:
    - name: data
      run: |
        echo "No such bucket: my-datasets"
        exit 1
