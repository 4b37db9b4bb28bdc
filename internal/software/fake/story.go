package fake

import (
	"cmp"
	"hash/crc32"
	"regexp"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/software/internal/wire"
)

// A story is the events of one run, as they are being written.
type story struct {
	events []event
	second time.Duration // what a second comes to on this machine
	part   software.PartName
}

// foresee is the twin of runner.sh.
func (m machine) foresee(steps []step, done map[software.PartName]string) []event {
	pace := 0.9 + float64(crc32.ChecksumIEEE([]byte(m.id))%20)/100 // so that machines are not in step
	s := &story{second: time.Duration(float64(time.Second) * pace / m.fleet.options.Speed)}
	for _, step := range steps {
		s.part = software.PartName(strings.TrimPrefix(step.Part, "-"))
		switch {
		case step.Kind == wire.CloudInit:
			s.mark(software.Booting)
			if len(done) == 0 {
				s.say(8, "Waiting for cloud-init")
			}
		case done[s.part] == step.Digest && step.Kind == wire.Script:
			s.mark(software.Kept)
		case done[s.part] == step.Digest:
			s.mark(software.Checking)
			s.say(1, "Checking "+step.Part)
			s.mark(software.Kept)
		default:
			if !s.install(step, m.failure(s.part)) {
				return s.events
			}
		}
	}
	return append(s.events, event{State: software.Finished})
}

func (m machine) failure(part software.PartName) string {
	if m.fleet.options.Fail == nil {
		return ""
	}
	return m.fleet.options.Fail(m.id, part)
}

func (s *story) mark(state software.State) {
	s.events = append(s.events, event{Part: s.part, State: state})
}

// say prints lines over that many seconds.
func (s *story) say(seconds int, lines ...string) {
	for _, line := range lines {
		s.events = append(s.events, event{
			After: s.second * time.Duration(seconds) / time.Duration(len(lines)), Line: line,
		})
	}
}

func (s *story) reboot(why string) {
	s.say(1, "Rebooting, since "+why)
	s.events = append(s.events,
		event{Part: s.part, State: software.Rebooting, Down: 30 * s.second},
		event{State: software.Booting})
	s.mark(software.Installing)
}

// install reports whether the run goes on after the step.
func (s *story) install(step step, failure string) bool {
	s.mark(software.Installing)
	switch {
	case failure != "":
		s.say(10, "Installing "+step.Part, failure)
	case step.Kind == wire.Script:
		failure = s.script(step.script)
	default:
		s.builtIn(step.Kind, step.values)
	}
	end := event{Part: s.part, State: software.Failed, Line: failure}
	if failure == "" {
		end.State, end.Digest = software.Done, step.Digest
	} else if step.ContinueOnError {
		end.State = software.Ignored
	}
	s.events = append(s.events, end)
	return end.State != software.Failed
}

var failingExit = regexp.MustCompile(`^exit ([1-9]\d*)$`)

// script runs nothing. It understands a plain echo and exit, so that the demo can show output and a failure.
func (s *story) script(text string) (failure string) {
	s.say(3, "This machine is simulated, so the script is not run")
	for _, command := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == ';' }) {
		command = strings.TrimSpace(command)
		if words, ok := strings.CutPrefix(command, "echo "); ok {
			s.say(0, strings.Trim(words, `"'`))
		}
		if match := failingExit.FindStringSubmatch(command); match != nil {
			return "it exited with " + match[1]
		}
	}
	return ""
}

func (s *story) packages(seconds int, names ...string) {
	lines := []string{"Reading package lists..."}
	for _, verb := range []string{"Unpacking ", "Setting up "} {
		for _, name := range names {
			lines = append(lines, verb+name+" ...")
		}
	}
	s.say(seconds, lines...)
}

func (s *story) builtIn(kind wire.Kind, v map[string]string) {
	switch kind {
	case wire.Kind(software.KernelPart):
		s.packages(35, "linux-image-"+v["KERNEL"])
		s.reboot("the kernel is not " + v["KERNEL"])
		s.say(1, "Kernel "+v["KERNEL"]+" runs")
	case wire.Kind(software.DriverPart):
		s.driver(cmp.Or(v["WANTED"], v["BRANCH"]), v["FABRIC"] != "")
	case wire.Kind(software.RuntimePart):
		s.packages(18, v["RUNTIME"])
		s.say(3, "Waiting for "+v["RUNTIME"]+" to answer", v["RUNTIME"]+" works")
	case wire.Kind(software.ToolkitPart):
		s.packages(9, "libnvidia-container1", "nvidia-container-toolkit")
		s.say(2, "Waiting for CDI to list the GPUs", "The toolkit works")
	default:
		s.kubernetes(kind == wire.ControlPlane, v)
	}
}

func (s *story) driver(version string, fabric bool) {
	if version == "" {
		s.say(2, "The driver is there already")
	} else {
		s.packages(50, "dkms", "nvidia-kernel-source", "libnvidia-compute")
		s.say(45, "Building initial module nvidia/"+version, "Signing module nvidia.ko", "Running depmod...")
		s.reboot("nouveau holds the GPU")
	}
	if fabric {
		s.packages(10, "nvidia-fabricmanager")
	}
	s.say(2, "The driver works")
}

func (s *story) kubernetes(leads bool, v map[string]string) {
	s.say(12, "Fetching kubelet", "Fetching kubectl", "Fetching kubeadm", "Fetching cni-plugins")
	if leads {
		s.say(28, "[preflight] Pulling images", "[certs] Generating the certificates",
			"[kubelet-check] Waiting for a healthy kubelet",
			"Your Kubernetes control-plane has initialized successfully!")
		s.mark(wire.Serving)
		s.say(2, "Applying "+v["NETWORK"])
	} else {
		s.mark(software.Waiting)
		s.mark(software.Joining)
		s.say(6, "[preflight] Running pre-flight checks", "[kubelet-start] Starting the kubelet",
			"This node has joined the cluster")
	}
	s.say(1, "Waiting for node "+v["NODE"]+" to be Ready")
	if v["OFFERS_GPUS"] != "" {
		s.say(8, "Waiting for node "+v["NODE"]+" to offer nvidia.com/gpu")
	}
	s.say(10, "Node "+v["NODE"]+" is Ready, with Kubernetes "+v["WANTED"])
}
