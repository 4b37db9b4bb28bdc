package install_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/software/install"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// A box runs the real scripts without touching this computer: their root is a temporary folder, their
// PATH has only stand-ins and tools that work on files, and they never run as root.
type box struct {
	t    testing.TB
	root string
}

const nobody = 65534

var (
	realTools = strings.Fields(`bash sh cat chmod cp cut env flock grep gzip head install ln mkdir mktemp mv
		python3 rm sed sha256sum sleep sort stat tail tar tee timeout touch`)
	standIns = strings.Fields(`sudo runuser getent uname systemctl journalctl curl chown usermod modprobe swapoff
		sysctl ip dkms cloud-init`)
	aptStandIns = strings.Fields("apt-get apt-cache dpkg-deb update-grub update-initramfs update-alternatives")
	dnfStandIns = strings.Fields("dnf grubby dracut")
)

type system struct{ release, kernel string }

func debianLike(id, version, codename, kernel string) system {
	return system{"ID=" + id + "\nVERSION_ID=" + version + "\nVERSION_CODENAME=" + codename + "\n", kernel}
}

var systems = map[spec.OS]system{
	"ubuntu-20.04":       debianLike("ubuntu", "20.04", "focal", "5.15.0-1084-aws"),
	spec.Ubuntu2204:      debianLike("ubuntu", "22.04", "jammy", "6.8.0-1021-aws"),
	spec.Ubuntu2404:      debianLike("ubuntu", "24.04", "noble", "6.8.0-1021-aws"),
	spec.GPU:             debianLike("ubuntu", "24.04", "noble", "7.0.0-1004-aws"),
	spec.Ubuntu2604:      debianLike("ubuntu", "26.04", "resolute", "7.0.0-1004-aws"),
	spec.Debian12:        debianLike("debian", "12", "bookworm", "6.1.0-37-cloud-amd64"),
	spec.Debian13:        debianLike("debian", "13", "trixie", "6.12.48+deb13-cloud-amd64"),
	spec.AmazonLinux2023: {"ID=amzn\nID_LIKE=fedora\nVERSION_ID=2023\n", "6.12.40-64.114.amzn2023.x86_64"},
	spec.Rocky9:          {"ID=rocky\nID_LIKE='rhel centos fedora'\nVERSION_ID=9.6\n", "5.14.0-570.17.1.el9_6.x86_64"},
	"fedora-42":          {"ID=fedora\nVERSION_ID=42\n", "6.14.0-63.fc42.x86_64"},
}

func newBox(t testing.TB, name spec.OS, architecture spec.Architecture) *box {
	t.Helper()
	b := &box{t: t, root: t.TempDir()}
	must(t, os.Chmod(filepath.Dir(b.root), 0o755))
	standIn, err := os.ReadFile("testdata/stand-in.sh")
	must(t, err)
	// A fork while the file is open for writing would make it too busy to run.
	syscall.ForkLock.RLock()
	b.write("sim/stand-in.sh", string(standIn))
	syscall.ForkLock.RUnlock()
	b.write("sim/kernel", systems[name].kernel)
	b.write("sim/cpu", strings.Replace(string(architecture), "arm64", "aarch64", 1))
	b.write("etc/os-release", systems[name].release)
	for _, path := range strings.Fields(`etc/fstab proc/sys/kernel/random/boot_id proc/driver/nvidia/version
		boot/grub/grub.cfg var/log/other home/ada/.profile usr/bin/other sim/calls`) {
		b.write(path, "")
	}
	for _, tool := range realTools {
		path, err := exec.LookPath(filepath.Join("/usr/bin", tool))
		if err != nil {
			t.Skip("the scripts need", tool)
		}
		must(t, os.Symlink(path, b.path("usr/bin/"+tool)))
	}
	must(t, os.Symlink("/usr/bin/true", b.path("usr/bin/sync")))
	b.provide("", standIns...)
	if strings.Contains(systems[name].release, "CODENAME") {
		b.provide("", aptStandIns...)
	} else {
		b.provide("", dnfStandIns...)
	}
	if name == spec.GPU {
		b.provide("595.91.07", "nvidia-smi")
		b.provide("2.3.6", "containerd", "ctr")
		b.provide("29.8.1", "docker", "dockerd")
		b.provide("1.20.1", "nvidia-ctk", "nvidia-container-cli", "nvidia-container-runtime")
	}
	t.Cleanup(func() { must(t, install.Stop(context.Background(), b)) })
	return b
}

func (b *box) path(name string) string { return filepath.Join(b.root, name) }

// own gives a file, and the folders above it, to the user that the scripts run as.
func (b *box) own(path string) {
	for ; os.Geteuid() == 0 && strings.HasPrefix(path, b.root); path = filepath.Dir(path) {
		must(b.t, os.Lchown(path, nobody, nobody))
	}
}

func (b *box) write(name, content string) {
	must(b.t, os.MkdirAll(filepath.Dir(b.path(name)), 0o755))
	must(b.t, os.WriteFile(b.path(name), []byte(content), 0o755))
	b.own(b.path(name))
}

func (b *box) provide(version string, commands ...string) {
	for _, command := range commands {
		must(b.t, os.Symlink(b.path("sim/stand-in.sh"), b.path("usr/bin/"+command)))
		b.write("sim/version-"+command, version)
	}
}

// read joins the files that match.
func (b *box) read(patterns ...string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		paths, err := filepath.Glob(b.path(pattern))
		must(b.t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			must(b.t, err)
			all.Write(content)
		}
	}
	return all.String()
}

// calls returns the stand-ins' calls since it was last asked.
func (b *box) calls() string {
	defer b.write("sim/calls", "")
	return b.read("sim/calls")
}

// filesWith lists the files that hold the text, other than the stand-ins themselves and what they keep.
func (b *box) filesWith(text string) (paths []string) {
	must(b.t, fs.WalkDir(os.DirFS(b.root), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "sim" || path == "usr" {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() && strings.Contains(b.read(path), text) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// Run implements install.Machine, as sshd would.
func (b *box) Run(ctx context.Context, command string, stdin io.Reader, stdout, _ io.Writer) error {
	var said strings.Builder
	cmd := exec.CommandContext(ctx, b.path("usr/bin/sh"), "-c", "exec "+command)
	cmd.Env = []string{"ZONEDECK_ROOT=" + b.root, "PATH=" + b.path("usr/bin"), "HOME=" + b.root, "TMPDIR=" + b.root}
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = b.root, stdin, stdout, &said
	cmd.WaitDelay = 10 * time.Second
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	err := cmd.Run()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		b.t.Log(exit, said.String())
		return &remote.ExitError{Code: exit.ExitCode(), Detail: said.String()}
	}
	return err
}
