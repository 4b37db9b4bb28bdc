package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
)

// tokenCommand is hidden, since kubectl runs it and people do not.
func (p *Program) tokenCommand() *cobra.Command {
	return &cobra.Command{
		Use: engine.TokenCommand + " CLUSTER", Hidden: true, Args: takes(1, 1),
		Short: "Print a token for an EKS cluster, as a kubeconfig's exec command",
		RunE: func(c *cobra.Command, args []string) error {
			credential, err := p.engine().ClusterCredential(c.Context(), p.target, args[0])
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(p.stdout, "%s\n", credential)
			return err
		},
	}
}
