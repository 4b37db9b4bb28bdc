name: lab
pools:
  - {name: control, instanceTypes: [m7a.large], os: debian-13, role: control-plane}
  - {name: workers, instanceTypes: [m7a.medium], os: debian-13, labels: {team: ml}, private: true}
software:
  kubernetes: {version: "1.34"}
  mirrors:
    docker: http://172.30.0.100/docker
    kubernetes: http://172.30.0.100/kubernetes
    github: http://172.30.0.100/github
    registry: http://172.30.0.100
  scripts:
    - {name: lighten, phase: pre-install, pools: [control], file: lighten.sh}
