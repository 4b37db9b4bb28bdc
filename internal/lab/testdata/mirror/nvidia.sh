# shellcheck shell=bash disable=SC2154 # mirror.sh sets the variables
# NVIDIA's two repositories. There is no GPU, so their packages are stand-ins, which work only once the one before does.
repository=$www/cuda/debian13/x86_64
gpg --export | put cuda-keyring/usr/share/keyrings/cuda-archive-keyring.gpg
deb keyring cuda-keyring 1.1-1
put "$repository/cuda-keyring_1.1-1_all.deb" <keyring/cuda-keyring_1.1-1_amd64.deb

put nvidia-driver-pinning-595/etc/apt/preferences.d/nvidia-driver-pin <<'PIN'
Package: nvidia-open
Pin: version 595.*
Pin-Priority: 1000
PIN
deb "$repository" nvidia-driver-pinning-595 595-1

# The newer one is what apt takes if the pin is missed.
for version in 595.91.07 610.57.04; do
	put nvidia-open/etc/modprobe.d/nvidia.conf <<<'install nvidia /usr/bin/nvidia-load'
	put nvidia-open/etc/modules-load.d/nvidia.conf <<<nvidia
	put nvidia-open/usr/bin/nvidia-load 755 <<-SH
		#!/bin/sh -e
		mount -t tmpfs stand-in /proc/driver
		mkdir /proc/driver/nvidia
		echo 'NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  $version' >/proc/driver/nvidia/version
	SH
	put nvidia-open/usr/bin/nvidia-smi 755 <<-SH
		#!/bin/sh -e
		[ -e /proc/driver/nvidia ] || { echo "NVIDIA-SMI has failed: the driver is not loaded"; exit 9; }
		case \$1 in
		--query-gpu=driver_version) echo $version ;;
		--list-gpus) echo 'GPU 0: Tesla T4 (UUID: GPU-0)' ;;
		*) exit 2 ;;
		esac
	SH
	deb "$repository" nvidia-open $version-1 dkms
done
publish "$repository"

repository=$www/toolkit/stable/deb/amd64 version=1.20.1
gpg --armor --export | put "$www/toolkit/gpgkey"
base=nvidia-container-toolkit-base
put $base/usr/bin/nvidia-ctk 755 <<SH
#!/bin/sh -e
case \$* in
--version) echo 'NVIDIA Container Toolkit CLI version $version' ;;
'cdi list') grep -q 'name: all' /etc/cdi/nvidia.yaml && echo nvidia.com/gpu=all ;;
'cdi generate --output='*)
	nvidia-smi --list-gpus
	cat >"\${3#*=}" <<YAML
cdiVersion: 0.5.0
kind: nvidia.com/gpu
devices: [{name: all, containerEdits: {env: [GPUS=all]}}]
YAML
	;;
*) exit 2 ;;
esac
SH
put libnvidia-container-tools/usr/bin/nvidia-container-cli 755 <<'SH'
#!/bin/sh
exec nvidia-smi --list-gpus
SH
put $base/usr/bin/nvidia-container-runtime 755 <<'SH'
#!/bin/sh
touch /run/nvidia-runtime-used
exec runc "$@"
SH
deb "$repository" $base $version-1
deb "$repository" libnvidia-container1 $version-1
deb "$repository" libnvidia-container-tools $version-1 libnvidia-container1
deb "$repository" nvidia-container-toolkit $version-1 "$base, libnvidia-container-tools"
publish "$repository"
