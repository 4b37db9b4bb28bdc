package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

type simKey struct{}

// TestScripts runs testdata/script, each file on an account of its own.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(e *testscript.Env) error {
			sim, env := isolate(e.WorkDir, e.Defer)
			e.Values[simKey{}] = sim
			e.Vars = append(e.Vars, env...)
			return os.CopyFS(filepath.Join(e.WorkDir, "examples"), os.DirFS(examplesDir))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   scriptCommand(exitsCommand),
			"json":    scriptCommand(jsonCommand),
			"capture": scriptCommand(captureCommand),
			"mirrors": scriptCommand(mirrorsCommand),
			"sim":     scriptCommand(simCommand),
		},
	})
}

func scriptCommand(run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		run(ts, args)
	}
}

// exits CODE PROGRAM ARG... is exec, with the exact exit code.
func exitsCommand(ts *testscript.TestScript, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

// json PATH VALUE compares a part of stdout with a JSON value, or with the word absent.
func jsonCommand(ts *testscript.TestScript, args []string) {
	var want any = absent{}
	if args[1] != "absent" {
		want = decode(ts, args[1])
	}
	if diff := cmp.Diff(want, field(decode(ts, ts.ReadFile("stdout")), args[0])); diff != "" {
		ts.Fatalf("%s (-want +got):\n%s", args[0], diff)
	}
}

// capture VARIABLE PATH keeps a string from the JSON on stdout.
func captureCommand(ts *testscript.TestScript, args []string) {
	value, _ := field(decode(ts, ts.ReadFile("stdout")), args[1]).(string)
	if value == "" {
		ts.Fatalf("there is no string at %s", args[1])
	}
	ts.Setenv(args[0], value)
}

// mirrors PROGRAM ARG... checks that -o yaml says what -o json does, read by another library than wrote it.
func mirrorsCommand(ts *testscript.TestScript, args []string) {
	output := func(format string) string {
		ts.Check(ts.Exec(args[0], append(args[1:], "-o", format)...))
		return ts.ReadFile("stdout")
	}
	want, written := decode(ts, output("json")), output("yaml")
	converted, err := yaml.YAMLToJSON([]byte(written))
	ts.Check(err)
	if diff := cmp.Diff(want, decode(ts, string(converted))); diff != "" || json.Valid([]byte(written)) {
		ts.Fatalf("want YAML that mirrors the JSON (-json +yaml):\n%s", diff)
	}
}

// simCommand reaches the account behind the program's back:
//
//	sim set JSON           change its ec2sim.Conditions
//	sim fail ACTION CODE   refuse every such call
//	sim mend               undo fail
//	sim do ACTION QUERY    make a call in us-west-2, and print the reply
//	sim reclaim ID         have AWS take an instance back
//	sim stranger SUBNET    start someone else's instance there, and set $STRANGER
//	sim list               print what it holds
//	sim empty              check that it holds nothing
//	sim untouched          check that it has never been asked for a change
func simCommand(ts *testscript.TestScript, args []string) {
	sim := ts.Value(simKey{}).(*ec2sim.Sim)
	switch args[0] {
	case "set":
		decoder := json.NewDecoder(strings.NewReader(args[1]))
		decoder.DisallowUnknownFields()
		sim.Set(func(c *ec2sim.Conditions) { check(decoder.Decode(c)) })
	case "fail":
		intercept(sim, args[1], ec2sim.Fault{Code: args[2]})
	case "mend":
		mend(sim)
	case "do":
		reply, err := sim.Do("us-west-2", args[1], must(url.ParseQuery(args[2])))
		ts.Check(err)
		fmt.Fprintln(ts.Stdout(), reply)
	case "reclaim":
		sim.Reclaim(args[1], "Server.SpotInstanceTermination")
	case "stranger":
		ts.Setenv("STRANGER", sim.AddStranger(args[1]))
	case "list":
		must(io.WriteString(ts.Stdout(), inventory(sim)))
	case "empty":
		if left := inventory(sim); left != "" {
			ts.Fatalf("left in the account:\n%s", left)
		}
	case "untouched":
		for _, call := range sim.Calls() {
			if call.Write {
				ts.Fatalf("%s was called", call.Action)
			}
		}
	default:
		ts.Fatalf("unknown: sim %s", args[0])
	}
}

// intercept gives every call of one action a fault, and the others none.
func intercept(sim *ec2sim.Sim, action string, fault ec2sim.Fault) {
	sim.Set(func(c *ec2sim.Conditions) {
		c.Intercept = func(call ec2sim.Call) ec2sim.Fault {
			if call.Action != action || call.Params.Get("DryRun") == "true" {
				return ec2sim.Fault{}
			}
			return fault
		}
	})
}

func mend(sim *ec2sim.Sim) { sim.Set(func(c *ec2sim.Conditions) { c.Intercept = nil }) }

func decode(ts *testscript.TestScript, encoded string) (value any) {
	ts.Check(json.Unmarshal([]byte(encoded), &value))
	return value
}

type absent struct{}

// field follows a path such as nodes.0.id or nodes.name=main-1.id.
// A * stands for every element, and a lone dot for the whole.
func field(value any, path string) any {
	if path == "" || path == "." {
		return value
	}
	key, rest, _ := strings.Cut(path, ".")
	switch value := value.(type) {
	case map[string]any:
		if child, ok := value[key]; ok {
			return field(child, rest)
		}
	case []any:
		if key == "*" {
			each := []any{}
			for _, child := range value {
				each = append(each, field(child, rest))
			}
			return each
		}
		name, wanted, _ := strings.Cut(key, "=")
		for i, child := range value {
			if key == strconv.Itoa(i) || field(child, name) == wanted {
				return field(child, rest)
			}
		}
	}
	return absent{}
}
