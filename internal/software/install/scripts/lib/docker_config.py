"""Prints Docker's settings with zonedeck's added: docker_config.py FILE NVIDIA_RUNTIME CDI MIRROR."""

import json
import os
import sys

path, nvidia, cdi, mirror = sys.argv[1:]
settings = {}
if os.path.exists(path) and os.path.getsize(path):
    with open(path) as file:
        settings = json.load(file)

# The kubelet and the runtime must agree on this, and under cgroup v1 it is not Docker's default.
options = [option for option in settings.get("exec-opts", []) if not option.startswith("native.cgroupdriver=")]
settings["exec-opts"] = options + ["native.cgroupdriver=systemd"]
if nvidia:
    settings.setdefault("runtimes", {}).setdefault("nvidia", {"path": nvidia})
    settings["default-runtime"] = "nvidia"
if cdi:
    settings.setdefault("features", {})["cdi"] = True
if mirror:
    settings["registry-mirrors"] = [mirror]
print(json.dumps(settings, indent=2, sort_keys=True))
