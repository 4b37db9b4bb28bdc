package formats_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func aliasBomb(format string) string {
	text := "x-0: &a0 {k: v}\n"
	for i := range 20 {
		text += fmt.Sprintf("x-%d: &a%[1]d "+format+"\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	return text + onePool
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	const requirements = "pools:\n  - instanceRequirements:\n      "
	for _, test := range []struct {
		text string
		line int
		want string
	}{
		{"", 1, "empty"},
		{"# nothing\n---\n", 1, "empty"},
		{"- a\n", 1, "holds a list"},
		{onePool + "---\n" + onePool, 3, "several documents"},
		{onePool + "    count: 1\n   os: gpu\nttl: 1h\n", 4, "not valid YAML"},
		{onePool + "ttl: [1h\nname: a\n", 3, "not valid YAML"},
		{onePool + "\tcount: 1\n", 3, "not tabs"},
		{"name: a\nttl:\u00a01h\n" + onePool, 2, "no-break space"},
		{"```yaml\n" + onePool + "```\n", 1, "Markdown fence"},
		{onePool + "    count:2\nttl: 1h\n", 3, "space after the colon"},
		{"name:lab\n" + onePool, 2, "space after the colon"},
		{"tags: {team:ml}\n" + onePool, 1, `"team:ml" is read as a key with no value`},
		{"tags: {team=ml}\n" + onePool, 1, `"team=ml" is read as a key with no value`},
		{eksctlHead + "nodeGroups:\n- instanceSelector: {gpus:1}\n", 5, `"gpus:1" is read as a key`},
		{
			eksctlHead + "nodeGroups:\n- name: a\n\u00a0\u00a0minSize: 3\n",
			6,
			`"minSize" is indented with a no-break space`,
		},
		{onePool + "    userData:\n      #!/bin/sh\n      date\n", 3, `write "userData: |"`},
		{onePool + "    userData: >\n      #!/bin/sh\n      date\n", 3, `write "userData: |"`},
		{onePool + "    userData:\n      #cloud-config\n      packages: [git]\n", 3, `write "userData: |"`},
		{"region: us-west-2a\n" + onePool, 1, "is not a region"},
		{onePool + "count: 2\n", 3, "it belongs under placement or pools"},
		{holodeckHead + "spec:\n  auth:\n    privateKey: {{ key }}\n", 6, "{{ ... }} is an unfilled placeholder"},
		{onePool + "ttl: *missing\n", 3, "unknown anchor"},
		{onePool + "# caf\xe9 \n", 3, "UTF-8"},
		{"apiVersion: zonedeck/v2\n", 1, "did you mean zonedeck/v1?"},
		{"kind: Cluster\n" + onePool, 1, "use Environment"},
		{"name: a\n", 1, "no pools"},
		{"name: a\nspec: {}\n", 2, "needs its own apiVersion"},

		{onePool + "    capacityTyp: spot\n", 3, `pools[0]: unknown key "capacityTyp"; did you mean capacityType?`},
		{onePool + "    spot: true\n", 3, "did you mean capacityType?"},
		{onePool + "colour: red\n", 3, "the keys here are apiVersion, kind"},
		{"tgas: &t {a: b}\n" + onePool + "    tags: *t\n", 1, "did you mean tags?"},
		{"unused: &t {a: b}\n" + onePool, 1, "unknown key"},
		{onePool + "\"\\e[2J\": 1\n", 3, `"\x1b[2J"`},
		{onePool + "    count: 1\n    count: 2\n", 4, `duplicate key "count", first set on line 3`},
		{onePool + "    count: 1\n    Count: 2\n", 4, "duplicate key"},
		{onePool + "    <<: 3\n", 3, "cannot merge"},

		{"name: ../lab\n" + onePool, 1, `name: "../lab" is not a valid name`},
		{"name: [a]\n" + onePool, 1, "single value"},
		{"name: !Ref Name\n" + onePool, 1, `tag "!Ref"`},
		{"ttl: 8\n" + onePool, 1, "not a duration"},
		{"network: {cidr: 10.0.0.0/8}\n" + onePool, 1, "network.cidr: 10.0.0.0/8 is outside"},
		{"network: {cidr: 10.0.0.0/29}\n" + onePool, 1, "/16 to /28"},
		{"network: {cidr: 'fd00::/16'}\n" + onePool, 1, "IPv4"},
		{"network:\n  ingress:\n    - 10.0.0.1\n    - 10.0.0.256\n" + onePool, 4, "network.ingress[1]"},
		{"placement: {count: 3}\n" + onePool, 1, "strategy: cover"},
		{"placement: {strategy: cover, count: 1}\n" + onePool, 1, "at least 2"},
		{"placement: {strategy: covr}\n" + onePool, 1, "did you mean cover?"},
		{"placement: cover\n" + onePool, 1, "keys from strategy, zones"},
		{"ssh: {user: '-oProxyCommand=x'}\n" + onePool, 1, "not a login name"},
		{"tags:\n  a: b\n  AWS:x.y: z\n" + onePool, 3, "aws: are reserved"},
		{"tags: {'zonedeck:id': x}\n" + onePool, 1, "reserved"},
		{"tags: {'': x}\n" + onePool, 1, "no key"},
		{"tags: {a: \"x\\ny\"}\n" + onePool, 1, "control character"},
		{"tags: {a: " + strings.Repeat("x", 257) + "}\n" + onePool, 1, "shorten it to 256"},
		{
			"tags: {" + numbered("a%d: x,", 21) + "}\n" + onePool + "    tags: {" + numbered("b%d: x,", 20) + "}\n",
			4,
			"41 tags",
		},

		{onePool + "    count: -1\n", 3, "pools[0].count: -1 is negative"},
		{onePool + "    count: 1.5\n", 3, "whole number"},
		{onePool + "    private: maybe\n", 3, "true or false"},
		{onePool + "    os: ubuntu-2404\n", 3, "did you mean ubuntu-24.04?"},
		{onePool + "    os: ami-1\n    image: ami-2\n", 3, "different AMIs"},
		{onePool + "    rootVolumeGiB: -5\n", 3, "out of range"},
		{onePool + "    zones:\n      - us-west-2a\n      -\n", 5, "empty entry"},
		{onePool + "    zones: [us-west-2a, ' ']\n", 3, "empty entry"},
		{onePool + "  -\n", 3, "empty entry"},
		{onePool + "    name: a\n  - {name: A, instanceTypes: t3.micro}\n", 4, "duplicate pool name"},
		{onePool + "    instanceRequirements: {}\n", 3, "exclude each other"},
		{onePool + "    capacityType: spot\n    capacityReservation: cr-1\n", 4, "spot"},
		{onePool + "    launchTemplate: {name: a, id: lt-1}\n", 3, "exactly one"},
		{onePool + "    userData: " + strings.Repeat("x", 16<<10+1), 3, "16 KB"},
		{"pools:\n  - count: 2\n", 2, "instanceTypes, instanceRequirements or launchTemplate"},
		{"pools:\n  - instanceTypes: ['g5.*']\n", 2, "not an instance type"},
		{requirements + "vCpuCount: {min: 8, max: 4}\n", 3, "min 8 is above max 4"},
		{requirements + "memoryGiBPerVCpu: {min: NaN}\n", 3, "not a number"},
		{requirements + "acceleratorTypes: [tpu]\n", 3, "gpu, fpga"},
		{requirements + "allowedInstanceTypes: m5.*\n      excludedInstanceTypes: t3.*\n", 4, "exclude each other"},
		{
			requirements + "spotMaxPricePercentageOverLowestPrice: 0\n" +
				"      maxSpotPriceAsPercentageOfOptimalOnDemandPrice: 5\n",
			3,
			"exclude each other",
		},

		{
			"region: ${AWS_REGION}\n" + onePool,
			1,
			"${AWS_REGION} is an unfilled variable; fill it in; or run: envsubst < FILE | zonedeck plan -f -",
		},
		{"region: $AWS_REGION\n" + onePool, 1, "envsubst"},
		{onePool + "    zones: [${ZONE}]\nttl: 1h\n", 3, "${ZONE} is an unfilled variable"},
		{onePool + "    count: {{ n }}\n", 3, "placeholder"},
		{"ssh: {keyName: <your key>}\n" + onePool, 1, "placeholder"},
		{"tags: {owner: CHANGE_ME}\n" + onePool, 1, "placeholder"},

		{"pools:\n" + strings.Repeat("  - instanceTypes: a.b\n", 101), 1, "limit of 100"},
		{"pools:\n" + strings.Repeat("  - {}\n", 5000), 1, "100 pools"},
		{onePool + "  - {instanceTypes: a.b, count: 1000}\n", 3, "1,000 machines"},
		{aliasBomb("[%s]"), 1, "aliases"},
		{aliasBomb("{<<: [%s]}"), 1, "aliases"},
		{"x-a: &a [*a]\n" + onePool, 1, "nest"},
		{"x-a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), 1, "nest"},

		{
			holodeckHead + "spec:\n  provider: ssh\n  instance: {hostUrl: h}\n",
			5,
			`"ssh" is not supported; zonedeck builds only with provider: aws`,
		},
		{holodeckHead + "spec: {provider: aws}\n", 4, "spec.instance or spec.cluster"},
		{holodeckHead + "spec:\n  instance: {region: us-west-2}\n", 5, "spec.instance.type: the instance has no type"},
		{holodeckHead + "spec:\n  instance:\n    type: a b\n", 6, "spec.instance.type: "},
		{
			holodeckHead + "spec:\n  instance:\n    type: a.b\n    os: netbsd\n",
			7,
			`spec.instance.os: unknown value "netbsd"; use one of ubuntu-24.04`,
		},
		{
			holodeckHead + "spec:\n  cluster:\n    workers:\n      count: -2\n",
			7,
			"spec.cluster.workers.count: -2 is negative",
		},
		{eksctlHead + "nodeGroups: [" + strings.Repeat("{},", 101) + "]", 4, "101 pools"},
		{eksctlHead, 1, "no node groups"},
		{eksctlHead + "vpc: {nat: {gateway: Many}}\nnodeGroups: [{}]\n", 4, "Disable, HighlyAvailable, Single"},
		{
			eksctlHead + "nodeGroups: [{name: a}]\nmanagedNodeGroups:\n  - name: b\n    minSize: -1\n",
			7,
			"managedNodeGroups[0].minSize: -1 is negative",
		},
		{
			eksctlHead + "nodeGroups:\n  - instanceSelector: {memory: lots}\n",
			5,
			"nodeGroups[0].instanceSelector.memory",
		},
		{
			eksctlHead + "nodeGroups:\n  - availabilityZones: [PLACEHOLDER_AZ]\n",
			5,
			"PLACEHOLDER_AZ is an unfilled placeholder",
		},
		{eksctlHead + "nodeGroups: [{}]\niam:\n  a: 1\n  a: 2\n", 7, "duplicate key"},
	} {
		t.Run(test.want, func(t *testing.T) {
			_, err := formats.Parse("lab.yaml", []byte(test.text), formats.Overrides{})
			refused(t, err, fmt.Sprintf("lab.yaml:%d: ", test.line), test.want)
		})
	}
}

func TestADenseFileIsRefusedBeforeItIsParsed(t *testing.T) {
	for _, text := range []string{"{" + strings.Repeat("a,", 500_000) + "}", strings.Repeat("-\n", 500_000)} {
		allocations := testing.AllocsPerRun(1, func() {
			_, err := formats.Parse("lab.yaml", []byte(text), formats.Overrides{})
			refused(t, err, "lab.yaml: ", "100,000 values")
		})
		if allocations > 1000 {
			t.Errorf("%v allocations", allocations)
		}
	}
}

func TestWhatOnlyLooksLikeAMistake(t *testing.T) {
	for _, text := range []string{
		"name: placeholder\ntags: {owner: Ann <ann@example.com>, budget: $50}\n" + onePool,
		"tags: {cost:centre: ml, 'a:b', flag}\n" + onePool,
		"placement: {zones: [us-west-2z, nowhere]}\npools: [{instanceTypes: m5_large}]",
		"pools:\n" + strings.Repeat("  - {instanceTypes: a.b, count: 10}\n", 100),
		onePool + "  - {name: pool-1, instanceTypes: a.b}\n",
	} {
		parse(t, text)
	}
}
