package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
	"github.com/zonedeck/zonedeck/internal/text"
)

func (p *Program) doctorCommand() *cobra.Command {
	var needs cloud.Needs
	return addPolicyFlags(&needs, &cobra.Command{
		Use: "doctor", Args: takes(0, 0),
		Short: "Check credentials, region, clock, ssh, the database, quotas and permissions; writes nothing",
		RunE: func(c *cobra.Command, _ []string) error {
			checks := p.engine().DoctorFor(c.Context(), p.target, needs)
			var failed []string
			for i, check := range checks {
				checks[i].Detail = check.Say(p.voice)
				if check.Verdict == engine.Fail {
					failed = append(failed, check.Name)
				}
			}
			err := show(p, checks, func(s *sheet) {
				for _, check := range checks {
					s.row(string(check.Verdict), check.Name, check.Detail)
				}
			})
			if len(failed) == 0 {
				return err
			}
			err = errors.New("missing or broken: " + text.And(failed))
			if isAction := strings.Contains(failed[len(failed)-1], ":"); isAction {
				printPolicy := outcome.Run(outcome.VerbPolicy)
				return outcome.With(err, "for a policy that has every permission, run: %s", printPolicy)
			}
			return err
		},
	})
}

func (p *Program) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of the environment file, for editors", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			schema, err := formats.Schema()
			if err != nil {
				return err
			}
			return p.write(string(schema))
		},
	}
}

func (p *Program) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return show(p, map[string]string{"version": p.version}, func(s *sheet) { s.row("zonedeck " + p.version) })
		},
	}
}
