package main

// backdrop is what the demo's account holds before the story starts.
var backdrop = [][]string{
	{"create", "--yes", "--name", "inference", "--type", "g6.xlarge", "--count", "2", "--ttl", "2d"},
	{"create", "--yes", "--name", "trainium-ci", "--type", "trn1.2xlarge", "--spot", "--ttl", "25m"},
	{"create", "--yes", "--name", "notebook", "--type", "g4dn.xlarge", "--region", "us-east-1"},
	{"stop", "notebook"},
}

// scene presses keys, waits until the screen shows some words, and may take a picture.
type scene struct {
	keys    []string
	shows   []string
	picture string
}

const (
	enter = "\r"
	down  = "\x1b[B"
	right = "\x1b[C"
)

var story = []scene{
	{nil, []string{"Automatic", "just now ─"}, ""},
	{[]string{"/", "m5.xlarge", enter, " ", "/", "\x15", "g5g.xlarge", enter, " ", "/", "\x15", "gpu=1 vcpu<=16", enter}, []string{"all must be offered"}, ""},
	{[]string{"g", "jjjjjjjjjjj"}, []string{"12 of"}, "matrix"},
	{[]string{"w"}, []string{"fits in"}, "world"},
	{[]string{"1", "c", "gpu-lab", down, "2", down, right}, []string{"Deep Learning"}, "form"},
	{[]string{enter}, []string{"Network", "Nothing is made"}, "review"},
	{[]string{enter}, []string{"no capacity", "pending"}, "progress"},
	{nil, []string{"Ready in"}, ""},
	{[]string{"2"}, []string{"SSH is open"}, "environments"},
	{[]string{"D", "gpu-lab", enter}, []string{"Nothing is left"}, "receipt"},
}
