package eks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/kube"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

const bootLogLines = 12

var bootFailure = regexp.MustCompile(`(?i)failed to start.*(nodeadm|cloud-final)|failed to run module scripts.user`)

// explainAPI is for an API that has not served zonedeck, so that nothing is known of the nodes.
func explainAPI(rec *record.Record, err error) error {
	switch status := kube.StatusOf(err); {
	case account.LockedOut(err):
		return err
	case status == 0:
		err = fmt.Errorf("cannot reach the cluster's API, which is open only to %s: %w",
			text.And(text.Few(rec.Plan.EKS.Ingress(), 5)), err)
		return outcome.With(err, "If this computer's address has changed, run: %s",
			outcome.Run(outcome.VerbAllowMe, rec.Name))
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return fmt.Errorf("%w\nOnly the user or role that made the cluster administers it: %s", err, rec.Owner)
	}
	return err
}

// giveUp tells the story of the first node, since fifty mostly fail alike.
func (j *joining) giveUp(ctx context.Context, limit time.Duration, trouble error) error {
	rec := j.run.View()
	late := rec.Unjoined()
	if j.nodes == nil || len(late) == 0 {
		return explainAPI(rec, trouble)
	}
	var names []string
	for _, node := range late {
		names = append(names, node.Name)
		j.show(node, software.Failed, "did not join within "+text.Span(limit))
	}
	output, _ := j.run.Cloud.ConsoleOutput(ctx, late[0].ID)
	output = strings.TrimSpace(text.Clean(output))
	story := fmt.Sprintf("%s did not become Ready within %s (joinTimeout)\nThe likely cause: %s",
		text.And(text.Few(names, 5)), text.Span(limit), j.likelyCause(rec, late[0], output))
	if output == "" {
		return errors.New(story + "\nAWS has no boot log of " + late[0].Name + " yet.")
	}
	lines := strings.Split(output, "\n")
	fmt.Fprintln(j.log, output)
	return fmt.Errorf("%s\nThe end of the boot log of %s:\n  %s",
		story, late[0].Name, strings.Join(lines[max(0, len(lines)-bootLogLines):], "\n  "))
}

// likelyCause goes from what was seen to what the file makes probable.
func (j *joining) likelyCause(rec *record.Record, machine record.Node, bootLog string) string {
	wish, pool := rec.Plan.Spec.Pool(machine.Pool), rec.Plan.Pool(machine.Pool)
	node, listed := j.nodes[machine.ID]
	switch {
	case listed:
		return "it has joined, but says: " + node.Why + ". The CNI needs AmazonEKS_CNI_Policy, and free addresses."
	case bootFailure.MatchString(bootLog):
		return "its start-up failed: " + text.Line(bootFailure.FindString(bootLog)) + "."
	case pool.Private && rec.Plan.Spec.Network.NAT == spec.NoNAT:
		return "a private node has no way out to EC2 and ECR under network.nat: none."
	case !strings.HasPrefix(pool.Image.Name, "amazon-eks-node-al2023"):
		return "its image, " + pool.Image.ID + ", does not read a NodeConfig, as EKS's Amazon Linux 2023 does."
	case wish.InstanceProfile != "":
		return "the role in its instance profile lacks one of " + text.And(NodePolicies) + "."
	case len(pool.UserData) > 0 || wish.EKS.NodeConfig != "":
		return "its own user data or NodeConfig fails or is slow; the kubelet starts only after that."
	}
	return "its kubelet has not reached the cluster; check that its subnet has a way out to EC2, ECR and the API."
}
