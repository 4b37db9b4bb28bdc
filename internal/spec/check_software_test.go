package spec_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/spec"
)

// withSoftware checks an environment with that JSON under software and labels, where ' stands for ".
func withSoftware(t *testing.T, software, labels string) (spec.Environment, error) {
	t.Helper()
	file := `{'pools': [{'name': 'GPU', 'instanceTypes': ['g5.xlarge'], 'labels': {` + labels + `}}],
		'software': {` + software + `}}`
	var e spec.Environment
	if err := json.Unmarshal([]byte(strings.ReplaceAll(file, "'", `"`)), &e); err != nil {
		t.Fatal(err)
	}
	return e.Checked()
}

func TestSoftwareIsNormalisedOnce(t *testing.T) {
	checked, err := withSoftware(t, `'containerRuntime': {'name': 'CRIO', 'version': 'v1.33'},
		'containerToolkit': {'version': '1.18.0-rc.1-1'},
		'kubernetes': {'version': ' v1.35.4', 'featureGates': ['A = True', 'A=true']},
		'scripts': [{'run': 'x', 'pools': ['gpu']}], 'mirrors': {'docker': 'HTTP://m:8080/a/'}`, "'a.b/c': ''")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, spec.Software{
		ContainerRuntime: &spec.Runtime{Name: spec.CRIO, Version: "1.33"},
		ContainerToolkit: &spec.Toolkit{Version: "1.18.0~rc.1"},
		Kubernetes:       &spec.Kubernetes{Version: "1.35.4", FeatureGates: []string{"A=true"}},
		Scripts:          []spec.Script{{Name: "script-1", Run: "x", Phase: spec.PostInstall, Pools: []string{"GPU"}}},
		Mirrors:          spec.Mirrors{Docker: "http://m:8080/a"},
	}, checked.Software)
	again, err := checked.Checked()
	equal(t, nil, err)
	equal(t, checked, again)
}

func TestMistakesInSoftwareNameTheirField(t *testing.T) {
	for _, c := range [][2]string{
		{"'kernel': '6.8 $(id)'", "kernel"},
		{"'nvidiaDriver': {'branch': '580; id'}", "nvidiaDriver.branch"},
		{"'nvidiaDriver': {'branch': '570', 'version': '580.95.05'}", "nvidiaDriver.branch"},
		{"'containerRuntime': {'version': '1.*'}", "containerRuntime.version"},
		{"'kubernetes': {'version': '1'}", "kubernetes.version"},
		{"'kubernetes': {'featureGates': ['A=true,B=true']}", "kubernetes.featureGates"},
		{"'kubernetes': {'featureGates': ['A=true', 'A=false']}", "kubernetes.featureGates"},
		{"'scripts': [{'name': '../a', 'run': 'x'}]", "scripts[0].name"},
		{"'scripts': [{'name': 'a', 'run': 'x'}, {'name': 'A', 'run': 'x'}]", "scripts[1].name"},
		{"'scripts': [{'run': 'x', 'url': 'https://a/b'}]", "scripts[0]"},
		{"'scripts': [{'url': 'http://a/b'}]", "scripts[0].url"},
		{"'scripts': [{'run': 'x', 'pools': ['cpu']}]", "scripts[0].pools"},
		{"'scripts': [{'run': 'x', 'env': {'A B': ''}}]", "scripts[0].env"},
		{"'scripts': [{'run': 'x', 'checksum': '" + strings.Repeat("0", 64) + "'}]", "scripts[0].checksum"},
		{"'scripts': [{'run': '" + strings.Repeat("x", spec.MaxScriptBytes+1) + "'}]", "scripts[0].run"},
		{"'mirrors': {'docker': 'https://a/ b'}", "mirrors.docker"},
		{"'mirrors': {'docker': 'https://me:secret@a'}", "mirrors.docker"},
	} {
		_, err := withSoftware(t, c[0], "")
		refused(t, err, "software."+c[1])
	}
	for _, labels := range []string{"'a b': 'c'", "'a': 'b c'", "'-a': ''", "'zonedeck/pool': 'a'"} {
		_, err := withSoftware(t, "", labels)
		refused(t, err, "pools[0].labels")
	}
}
