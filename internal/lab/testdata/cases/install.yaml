name: lab
pools:
  - instanceTypes: [g4dn.xlarge]
    os: debian-13
    userData: |
      #!/bin/sh
      install -o admin /dev/stdin /srv/story <<EOF
      user data
      EOF
      touch /run/pause-docker
software:
  nvidiaDriver: {branch: "595"}
  containerRuntime: docker
  containerToolkit: true
  mirrors:
    nvidiaDriver: http://172.30.0.100/cuda
    containerToolkit: http://172.30.0.100/toolkit
    docker: http://172.30.0.100/docker
    registry: http://172.30.0.100
  scripts:
    - name: gate
      phase: pre-install
      run: |
        echo "pre-install as $(id -un) in $PWD" >>/srv/story
        echo 'at the gate'
        until [ -e ~/open ]; do sleep 2; done
    - name: container
      phase: post-runtime
      run: docker run --rm busybox echo 'post-runtime in a container' >>/srv/story
    - name: last
      env: {TEXT: "it's \"not\" `run`"}
      run: echo "post-install with $TEXT" >>/srv/story
