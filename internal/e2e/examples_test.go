package e2e

import (
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

func TestEveryExamplePlans(t *testing.T) {
	r := newRig(t)
	template := url.Values{"LaunchTemplateName": {"base"}, "LaunchTemplateData.InstanceType": {"m5.large"}}
	must(r.sim.Do("us-west-2", "CreateLaunchTemplate", template))
	paths := must(filepath.Glob(examplesDir + "/*"))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		plan := r.run("zonedeck plan -o yaml -f " + shellquote.Join(must(filepath.Abs(path))))
		if want := "name: " + strings.TrimSuffix(filepath.Base(path), ".yaml") + "\n"; !strings.HasPrefix(plan, want) {
			t.Errorf("the plan of %s should start with %q:\n%s", path, want, plan)
		}
	}
	r.wantNothingLeft()
}
