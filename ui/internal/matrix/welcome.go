package matrix

import (
	"cmp"
	"errors"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// welcome fills the screen while there is no catalogue, and says what to do about it.
func (m *Screen) welcome(width int) paint.Block {
	err := m.catalogue.Err
	if err == nil || m.catalogue.Loading {
		return paint.Block{widget.Working("Reading the zones and instance types…")}
	}
	offer := func(a keymap.Action, what string) paint.Line { return widget.Offer(m.host.Key(a), what) }
	demo := offer(keymap.Demo, "try the demo, which needs no account and costs nothing")
	profile, region := offer(keymap.Profile, "choose another profile"), offer(keymap.Region, "choose a region")
	greeting := func(words string) paint.Block {
		return paint.Paragraphs(paint.Block{widget.Title("Welcome to zonedeck")}, paint.Plain.Wrap(words, width))
	}
	switch {
	case errors.Is(err, engine.ErrNoRegion):
		return paint.Paragraphs(
			greeting("No region is set. Choose one here, "+
				"or for next time pass --region, set AWS_REGION, or give your profile one."),
			paint.Block{region, demo, profile})
	case cloud.KindOf(err) == cloud.NoCredentials:
		cause := outcome.Headline(err)
		advice := cmp.Or(cloud.AdviceOf(err), "In another terminal, run aws login, aws configure or aws sso login.")
		return paint.Paragraphs(
			greeting("There are no AWS credentials that work. "+advice),
			paint.Block{demo, offer(keymap.Refresh, "look for credentials again"), profile},
			paint.Muted.Wrap(cause, width).Clip(width, 4))
	}
	heading := "The instance types could not be read"
	if kind := cloud.KindOf(err); kind == cloud.Denied {
		heading = "These credentials may not read the instance types"
	} else if kind == cloud.Expired {
		heading = "The credentials have expired"
	}
	return paint.Paragraphs(
		paint.Block{(paint.Plain | paint.Bold).Text(heading)},
		widget.Problem(m.host, err, width).Clip(width, 8),
		paint.Block{offer(keymap.Refresh, "try again"), profile, region, offer(keymap.Doctor, "check the setup"), demo})
}
