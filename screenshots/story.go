package main

// backdrop is what the demo's account holds before the story starts.
var backdrop = [][]string{
	{"create", "--yes", "--name", "inference", "--type", "g6.xlarge", "--count", "2", "--ttl", "2d"},
	{"create", "--yes", "--name", "trainium-ci", "--type", "trn1.2xlarge", "--spot", "--ttl", "25m"},
	{"create", "--yes", "--name", "notebook", "--type", "g4dn.xlarge", "--region", "us-east-1"},
	{"stop", "notebook"},
}

// scene sizes the terminal, presses keys, waits until the screen shows some words, and may take a picture.
type scene struct {
	rows    int
	keys    []string
	shows   []string
	picture string
}

const (
	enter     = "\r"
	down      = "\x1b[B"
	right     = "\x1b[C"
	clearLine = "\x15"
)

var story = []scene{
	{32, nil, []string{"Automatic", "an hour"}, ""},
	{
		32,
		[]string{"/m5.xlarge", enter, " /", clearLine, "g5g.xlarge", enter, " /", clearLine, "gpu=1 vcpu<=16", enter},
		[]string{"all must be offered"},
		"",
	},
	{32, []string{"jjjjjjjjjj"}, []string{"11 of"}, "matrix"},
	{20, []string{"w"}, []string{"fits in"}, ""},
	{20, []string{"j"}, []string{"Fits in us-east-1a"}, "world"},
	{32, []string{"1cgpu-lab", down, "2", down, right}, []string{"Deep Learning"}, "form"},
	{32, []string{enter}, []string{"Nothing is made"}, "review"},
	{33, []string{enter}, []string{"no capacity", "m5-xlarge-2", "0:03"}, "progress"},
	{33, nil, []string{"Ready in"}, ""},
	{34, []string{"2"}, []string{"Machines"}, "environments"},
}
