package formats_test

import (
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

func TestAFreshEksctlFileKeepsEksctlsRules(t *testing.T) {
	e := parse(t, `name: my_lab
region: us-west-2
network: {cidr: 10.0.0.0/26}
placement: {strategy: cover, zones: [za, zb]}
pools:
  - {name: a.b, instanceTypes: [a.b], rootVolumeGiB: 9, zones: zc, launchTemplate: {id: lt-1, version: $Latest}}
  - {name: c, launchTemplate: {id: lt-2, version: $Default}}
`).Environment
	written, warnings := marshal(t, e, spec.Eksctl)
	equal(t, `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata:
  name: my-lab
  region: us-west-2
availabilityZones: [za, zb, zc]
vpc:
  nat:
    gateway: Disable
managedNodeGroups:
  - name: a-b
    instanceTypes: [a.b]
    launchTemplate:
      id: lt-1
    desiredCapacity: 1
    availabilityZones: [zc]
  - name: c
    launchTemplate:
      id: lt-2
    desiredCapacity: 1
`, written)
	equal(t, []string{
		`name becomes "my-lab" in the eksctl format`,
		`network.cidr becomes "192.168.0.0/16" in the eksctl format`,
		`pools[0].name becomes "a-b" in the eksctl format`,
		"pools[0].launchTemplate.version is left out: the eksctl format cannot express it",
		"pools[0].rootVolumeGiB is left out: the eksctl format cannot express it",
	}, warnings)
	equal(t, nil, formats.Objections([]byte(written)))
}

func TestObjections(t *testing.T) {
	const inTwoZones = eksctlHead + "availabilityZones: [za, zb]\n"
	for want, file := range map[string]string{
		"no availabilityZone yet":           holodeckHead + "spec: {instance: {type: a.b, availabilityZone: za}}",
		"metadata.name is set":              "apiVersion: eksctl.io/v1alpha5\nnodeGroups: [{name: a}]",
		"/16 to /24":                        eksctlHead + "vpc: {cidr: 10.0.0.0/25}\nnodeGroups: [{name: a}]",
		"nodeGroups[0] until it has a name": eksctlHead + "nodeGroups: [{}]",
		"picks for the cluster include za":  eksctlHead + "nodeGroups: [{name: a, availabilityZones: [za]}]",
		"availabilityZones include zc":      inTwoZones + "nodeGroups: [{name: a, availabilityZones: [za, zc]}]",
		"since it has EFA": inTwoZones + "nodeGroups: [{name: a, efaEnabled: true, " +
			"availabilityZones: [za, zb]}]",
	} {
		if got := formats.Objections([]byte(file)); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want one with %q", got, want)
		}
	}
	for _, file := range []string{onePool, holodeckHead + "spec: {instance: {type: a.b}}", eksctlCluster} {
		equal(t, nil, formats.Objections([]byte(file)))
	}
}
