package install_test

import (
	"regexp"
	"testing"

	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/spec"
)

func TestAHalfInstalledPackageIsNotTakenForOneThatIsThere(t *testing.T) {
	t.Parallel()
	a100 := software.Type{Name: "p4d.24xlarge", VCPUs: 96, MemoryMiB: 1 << 20, GPU: "A100"}
	driver := spec.Software{NVIDIADriver: &spec.Driver{}}
	for name, wish := range map[string]spec.Software{
		"nvidia-open":                   driver,
		"nvidia-fabricmanager":          driver,
		"docker-ce":                     {ContainerRuntime: &spec.Runtime{}},
		"nvidia-container-toolkit-base": {ContainerToolkit: &spec.Toolkit{}},
		"ethtool":                       {Kubernetes: &spec.Kubernetes{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBox(t, spec.Ubuntu2404, spec.X86)
			b.write("sim/half-install", name)
			_, err := run(t, planFor(t, wish, poolOf("main", a100)), nodeOf("main-1", "i-1", a100, b))
			_ = onlyFailure(t, err)
			b.calls()

			b.installs(wish, spec.Ubuntu2404, a100)
			if !regexp.MustCompile(`apt-get .* install .*` + name).MatchString(b.calls()) {
				t.Error("it was not installed again")
			}
			equal(t, "", b.read("var/lib/zonedeck-install/unfinished-*"))
		})
	}
}
