package e2e

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

// recipe is the workflow in docs/ci.md that does without the action.
type recipe struct {
	Strategy struct{ Matrix struct{ Type []string } }
	Env      map[string]string
	Steps    []struct{ If, Run string }
}

// line is a step as the job at that index of the matrix would run it.
func (w recipe) line(step, index int) string {
	context := strings.NewReplacer("${{ github.run_id }}", "7", "${{ github.run_attempt }}", "1",
		"${{ github.job }}", "test", "${{ strategy.job-index }}", strconv.Itoa(index),
		"${{ matrix.type }}", w.Strategy.Matrix.Type[index])
	var exports strings.Builder
	for name, value := range w.Env {
		exports.WriteString("export " + name + "='" + context.Replace(value) + "'; ")
	}
	return exports.String() + w.Steps[step].Run
}

func TestTheRecipeForCIAsAMatrix(t *testing.T) {
	const creating, cleaning = 0, 2
	r := newRig(t)
	var w recipe
	block := regexp.MustCompile("(?s)```yaml\n(strategy:.*?)```")
	check(yaml.Unmarshal(block.FindSubmatch(must(os.ReadFile(projectDir + "/docs/ci.md")))[1], &w))
	if w.Steps[cleaning].If != "always()" {
		t.Fatalf("the clean-up runs only if %q", w.Steps[cleaning].If)
	}

	// Two jobs share a home, and the second is killed in its create.
	r.run(w.line(creating, 0))
	r.killedAt("RunInstances", w.line(creating, 1))
	r.wantCount("instance", 2)
	r.run(w.line(cleaning, 1))
	r.wantCount("instance", 1)
	if left := r.statuses(); len(left) != 1 || left["ci-7-1-test-0"] != "ready" {
		t.Fatalf("the second job's clean-up left %v", left)
	}

	// The first has lost its home. A clean-up that cannot delete, or cannot look, fails.
	lost := "export ZONEDECK_HOME=$PWD/empty; " + w.line(cleaning, 0)
	for action, code := range map[string]int{"TerminateInstances": 5, "DescribeVpcs": 1} {
		r.sim.Set(func(c *ec2sim.Conditions) { c.Denied = []string{action} })
		r.start(lost).exits(code)
	}
	r.sim.Set(func(c *ec2sim.Conditions) { c.Denied = nil })
	r.run(lost)
	r.wantNothingLeft()
}
