package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/text"
)

type planView struct {
	Name         string        `json:"name"`
	Region       string        `json:"region"`
	Account      string        `json:"account"`
	Zones        []string      `json:"zones"`
	Reason       string        `json:"reason"`
	Pools        []plannedPool `json:"pools"`
	PricePerHour *float64      `json:"pricePerHour"`
	// WorstPrice is the dearest way that the plan could turn out.
	WorstPrice      *float64 `json:"worstPricePerHour"`
	FallbackRegions []string `json:"fallbackRegions"`
	// Software is in the order of installation.
	Software []software.Part `json:"software"`
	// Defaults says which values came from the configuration file.
	Defaults engine.Defaulted `json:"defaults,omitzero"`
	Warnings []string         `json:"warnings"`
}

type plannedPool struct {
	Name          string   `json:"name"`
	Count         int      `json:"count"`
	InstanceTypes []string `json:"instanceTypes"`
	Zones         []string `json:"zones"`
	Image         string   `json:"image,omitempty"`
}

func viewPlan(plan *engine.Plan) planView {
	view := planView{
		Name: plan.Spec.Name, Region: plan.Target.Region, Account: plan.Identity.Account,
		Zones: knownZones(plan.Choice.Zones), Reason: plan.Choice.Reason,
		WorstPrice: rounded(plan.WorstPerHour()), FallbackRegions: plan.FallbackRegions(),
		PricePerHour: rounded(plan.PerHour()), Warnings: append([]string{}, plan.Warnings...),
		Software: append([]software.Part{}, plan.Software.Parts...), Defaults: plan.Defaulted,
	}
	for _, pool := range plan.Spec.Pools {
		types, zones := plan.Choice.Pool(pool.Name).Within(plan.Choice.Zones)
		image := plan.Pool(pool.Name).Image.ID
		view.Pools = append(view.Pools, plannedPool{pool.Name, pool.Count, types, knownZones(zones), image})
	}
	return view
}

func (p *Program) review(s *sheet, plan *engine.Plan) {
	s.row("Name", plan.Spec.Name)
	s.row("Account", plan.Identity.Account+", "+plan.Target.Region+p.demoNote())
	for _, line := range report.Review(plan) {
		s.row(line.Label, line.Text)
	}
}

func (p *Program) demoNote() string {
	if p.demo {
		return " (DEMO: simulated, with made-up prices)"
	}
	return ""
}

func (p *Program) planCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "plan", Aliases: []string{"dryrun"}, Args: takes(0, 0),
		Short:   "Check an environment and show what would be made, and where; writes nothing",
		Example: "  zonedeck plan --type g6.xlarge --os gpu\n  zonedeck plan -f cluster.yaml -o json",
	}
	load := p.addSpecFlags(c)
	c.RunE = func(c *cobra.Command, _ []string) error {
		file, err := load()
		if err != nil {
			return err
		}
		plan, err := p.engine().Preflight(c.Context(), p.target, file)
		if err != nil {
			return err
		}
		plan.Warnings = append(plan.Warnings, p.engine().Rehearse(c.Context(), plan)...)
		if taken := p.engine().CheckName(plan.Spec.Name); taken != nil {
			plan.Warnings = append(plan.Warnings, p.explain(taken))
		}
		defer p.warn(plan.Warnings)
		return show(p, viewPlan(plan), func(s *sheet) { p.review(s, plan) })
	}
	return c
}

// addCreateFlags gives a command the flags that create and resume share.
func addCreateFlags(c *cobra.Command) (read func() engine.CreateOptions) {
	var wait durationFlag
	keep := c.Flags().Bool("keep-on-failure", false, "do not roll back, so that you can look or resume")
	c.Flags().Var(&wait, "wait-for-capacity", "keep going round the zones and regions for this long, such as 30m")
	return func() engine.CreateOptions {
		return engine.CreateOptions{KeepOnFailure: *keep, WaitForCapacity: time.Duration(wait.Duration)}
	}
}

func (p *Program) createCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "create", SuggestFor: []string{"up", "launch", "new", "apply"}, Args: takes(0, 0),
		Short: "Build an environment, and return once its machines run and have their software",
		Example: "  zonedeck create --name lab --type g6.xlarge,g5.xlarge --os gpu --ttl 8h\n" +
			"  zonedeck create -f cluster.yaml --yes --wait-for-capacity 30m",
	}
	load, options := p.addSpecFlags(c), addCreateFlags(c)
	yes := c.Flags().BoolP("yes", "y", false, "do not ask first")
	c.RunE = func(c *cobra.Command, _ []string) error {
		file, err := load()
		if err != nil {
			return err
		}
		if !*yes && !p.canAsk() {
			return outcome.Usagef("there is no terminal to ask on, so nothing was created; " +
				"add --yes, or see what it would do with plan")
		}
		if err := p.engine().CheckName(file.Environment.Name); err != nil {
			return err
		}
		plan, err := p.engine().Preflight(c.Context(), p.target, file)
		if err != nil {
			return err
		}
		if err := p.consent(c.Context(), plan, *yes); err != nil {
			return err
		}
		return p.bringUpOrAsk(c.Context(), options(),
			func(options engine.CreateOptions, observe engine.Observer) (engine.Snapshot, error) {
				return p.engine().Create(c.Context(), plan, options, observe)
			})
	}
	return c
}

func (p *Program) consent(ctx context.Context, plan *engine.Plan, given bool) error {
	if given {
		p.warn(plan.Warnings)
		if len(plan.Defaulted.Keys) > 0 {
			p.say("Taking %s.", plan.Defaulted)
		}
		p.say("Creating %s. %s", plan.Spec.Name, plan.Choice.Reason)
		return nil
	}
	s := newSheet(p.stderr)
	p.review(s, plan)
	if err := s.flush(); err != nil {
		return err
	}
	p.warn(plan.Warnings)
	return p.confirm(ctx, fmt.Sprintf("Create %s?", plan.Spec.Name))
}

func (p *Program) resumeCommand() *cobra.Command {
	c := p.onEnvironment("resume NAME", "Finish an interrupted create or delete, or replace lost machines")
	options := addCreateFlags(c)
	c.RunE = func(c *cobra.Command, args []string) error {
		if e, _ := p.engine().Get(args[0]); e.Status == record.Deleted {
			ago := text.Span(time.Since(e.Ended))
			p.say("%s was already deleted, %s ago, so there is nothing to resume.", e.Name, ago)
		}
		return p.bringUpOrAsk(c.Context(), options(), p.resuming(c.Context(), args[0]))
	}
	return c
}

// bringUp shows an operation's progress, and then the environment that it ended with.
func (p *Program) bringUp(ctx context.Context, operation func(engine.Observer) (engine.Snapshot, error)) error {
	result, err := p.watch(ctx, operation)
	if err == nil {
		p.showResult(ctx, result)
	}
	return err
}

func (p *Program) watch(
	ctx context.Context, operation func(engine.Observer) (engine.Snapshot, error),
) (engine.Snapshot, error) {
	progress := p.startProgress(ctx, false)
	defer progress.stop()
	return operation(progress.observe)
}

func (p *Program) showResult(ctx context.Context, result engine.Snapshot) {
	if result.Status == record.Deleted {
		p.showChange(result, func(s *sheet) { receipt(s, result) })
		return
	}
	p.showChange(result, func(s *sheet) { p.summary(s, result) })
	if result.Status == record.Ready && len(result.Nodes) > 0 {
		p.say("\nLog in with: %s", p.voice(outcome.Run(outcome.VerbSSH, result.Name)))
		p.sayKubectl(ctx, result)
		p.say("Remove it with: %s", p.voice(outcome.Delete(result.Name)))
	}
}
