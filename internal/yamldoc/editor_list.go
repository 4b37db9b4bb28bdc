package yamldoc

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/text"
)

// editList changes a list item by item, which keeps the comments and anchors in it.
func (e *editor) editList(list *yaml.Node, values []string) ([]splice, bool) {
	if len(list.Content) == 0 {
		return []splice{insertion(e.bodyStart(list)+len("["), e.words(values))}, true
	}
	missing := slices.Clone(values)
	var stale []*yaml.Node
	for _, item := range list.Content {
		if _, _, ok := e.span(item); !ok {
			return nil, false
		}
		if i := slices.Index(missing, text.Fold(resolve(item).Value)); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else {
			stale = append(stale, item)
		}
	}
	var splices []splice
	for ; len(stale) > 0 && len(missing) > 0; stale, missing = stale[1:], missing[1:] {
		start, end, _ := e.span(stale[0])
		splices = append(splices, splice{start, end, e.word(missing[0])})
	}
	if list.Style&yaml.FlowStyle != 0 {
		return append(splices, e.resizeFlowList(list.Content, stale, missing)...), true
	}
	return append(splices, e.resizeBlockList(list.Content, stale, missing)...), true
}

func (e *editor) resizeBlockList(all, remove []*yaml.Node, add []string) []splice {
	var splices []splice
	for _, item := range remove {
		_, end, _ := e.span(item)
		splices = append(splices, e.blank(e.dash(item), end))
	}
	last := all[len(all)-1]
	_, end, _ := e.span(last)
	for _, value := range add {
		splices = append(splices, insertion(e.lineEnd(end), e.newline+e.indentation(e.dash(last))+"- "+value))
	}
	return splices
}

func (e *editor) resizeFlowList(all, remove []*yaml.Node, add []string) []splice {
	var splices []splice
	lastKept := len(all) - 1
	for slices.Contains(remove, all[lastKept]) {
		lastKept--
	}
	for i, item := range all {
		_, end, _ := e.span(item)
		comma, next := e.commaAfter(end)
		switch {
		case slices.Contains(remove, item):
			splices = append(splices, e.blank(e.start(item), next))
		case i == lastKept && i < len(all)-1:
			// JSON allows no comma after the last item.
			splices = append(splices, splice{comma, next, ""})
		case i == lastKept:
			for _, value := range add {
				splices = append(splices, insertion(end, e.separator(item)+e.word(value)))
			}
		}
	}
	return splices
}
