package cli

import (
	"context"
	"fmt"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

func (p *Program) provisionCommand() *cobra.Command {
	c := p.onEnvironment("provision NAME", "Install software on a live environment: its own again, or a file's")
	c.SuggestFor = []string{"install"}
	c.Example = "  zonedeck provision lab\n  zonedeck provision lab -f cluster.yaml"
	var path string
	c.Flags().VarP((*fileFlag)(&path), "file", "f", "install this file's software, and read nothing else; - is stdin")
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := refuseEmpty(c, "file"); err != nil {
			return err
		}
		e, err := p.engine().Get(args[0])
		if err != nil {
			return err
		}
		var plan *engine.SoftwarePlan
		if path != "" {
			plan, err = p.planSoftware(c.Context(), e, path)
			if err != nil {
				return err
			}
		}
		return p.bringUpOrAsk(c.Context(), engine.CreateOptions{},
			func(_ engine.CreateOptions, observe engine.Observer) (engine.Snapshot, error) {
				return p.engine().Provision(c.Context(), p.target.Profile, e.Ref(), plan, observe)
			})
	}
	return c
}

func (p *Program) planSoftware(ctx context.Context, e engine.Snapshot, path string) (*engine.SoftwarePlan, error) {
	file, err := formats.LoadSoftware(path, p.stdin, e.Plan.Spec)
	if err != nil {
		return nil, err
	}
	plan, err := p.engine().PlanSoftware(ctx, p.target.Profile, e.Ref(), file)
	if err != nil {
		return nil, err
	}
	p.warn(plan.Warnings)
	if !plan.Empty() {
		p.say("Installing on %s: %s.", e.Name, report.Software(plan.Plan))
	}
	return plan, nil
}

func (p *Program) kubeconfigCommand() *cobra.Command {
	c := p.onEnvironment("kubeconfig NAME", "Print a kubeconfig for the environment's Kubernetes")
	c.Example = "  zonedeck kubeconfig lab > lab.kubeconfig\n  kubectl --kubeconfig lab.kubeconfig get nodes"
	c.RunE = func(c *cobra.Command, args []string) error {
		config, err := p.engine().Kubeconfig(c.Context(), p.target.Profile, args[0])
		if err != nil {
			return err
		}
		p.sayTunnel(args[0], config)
		return p.write(string(config.Text))
	}
	return c
}

// sayKubectl also brings the stored kubeconfig up to date, since a start changes the cluster's address.
func (p *Program) sayKubectl(ctx context.Context, e engine.Snapshot) {
	if e.Plan.Software.Kubernetes == nil {
		return
	}
	config, err := p.engine().Kubeconfig(ctx, p.target.Profile, e.Ref())
	if err != nil {
		err = outcome.With(fmt.Errorf("no kubeconfig was stored: %w", err),
			"Try again with: %s", outcome.Run(outcome.VerbKubeconfig, e.Name))
		p.say("Warning: %s", p.explain(err))
		return
	}
	p.say("Use kubectl after: export KUBECONFIG=%s", shellquote.Join(config.Path))
	p.sayTunnel(e.Name, config)
}

func (p *Program) sayTunnel(name string, config engine.Kubeconfig) {
	if advice := report.KubeconfigTunnel(name, config).Say(p.voice); advice != "" {
		p.say("%s", advice)
	}
}
