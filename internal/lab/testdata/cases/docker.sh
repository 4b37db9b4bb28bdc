#!/bin/bash
# A script such as people write: it installs Docker, and says how many milliseconds that took.
set -eu
began=$(date +%s%3N)
mirror=http://172.30.0.100/docker/linux/debian
sudo curl -fsS -o /etc/apt/keyrings/docker.asc $mirror/gpg
echo "deb [signed-by=/etc/apt/keyrings/docker.asc] $mirror trixie stable" | sudo tee /etc/apt/sources.list.d/docker.list
sudo apt-get -q update
sudo apt-get -qy install docker-ce
sudo docker info
echo $(($(date +%s%3N) - began)) >~/took
