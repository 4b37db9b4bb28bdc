package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/placement"
)

// suggestions lists words for the shell to complete. None of them uses the network.
type suggestions func(context.Context) []string

func (s suggestions) completion(c *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return s(c.Context()), cobra.ShellCompDirectiveNoFileComp
}

func complete(c *cobra.Command, flag string, s suggestions) {
	cobra.CheckErr(c.RegisterFlagCompletionFunc(flag, s.completion))
}

// addCompletionCommand adds cobra's own, which left alone prints its help and exits 0
// for a shell that it does not know.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	c, _, err := root.Find([]string{"completion"})
	cobra.CheckErr(err)
	c.RunE = func(c *cobra.Command, _ []string) error { return c.Help() }
}

func fixed[Word ~string](words ...Word) suggestions {
	return func(context.Context) (all []string) {
		for _, word := range words {
			all = append(all, string(word))
		}
		return all
	}
}

func (p *Program) environmentNames(context.Context) (names []string) {
	environments, _ := p.engine().List()
	for _, e := range environments {
		names = append(names, e.Name+"\t"+string(e.Status)+", "+e.Region)
	}
	return names
}

// oneName completes an environment's name, and nothing after it.
func (p *Program) oneName(c *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return suggestions(p.environmentNames).completion(c, args, word)
}

// nameThenNode completes an environment's name, and after it one of its nodes.
func (p *Program) nameThenNode(c *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return p.oneName(c, args, word)
	}
	var names []string
	environment, _ := p.engine().Get(args[0])
	for _, node := range environment.LiveNodes() {
		names = append(names, node.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// typeNames and zoneNames come from the catalogue that the UI or a whole matrix last cached.
func (p *Program) typeNames(ctx context.Context) []string {
	catalogue, _ := p.engine().CachedCatalogue(ctx, p.target)
	return placement.Names(catalogue.Types)
}

func (p *Program) zoneNames(ctx context.Context) []string {
	catalogue, _ := p.engine().CachedCatalogue(ctx, p.target)
	return catalogue.Qualifying(nil)
}
