package ec2sim

import (
	"sort"
	"strconv"
	"strings"
)

// pageLimits is the range of an action's MaxResults. The zero value is an action that does not page.
type pageLimits struct{ least, most int }

var usualPages = pageLimits{5, 1000}

// paginate returns the requested page of a list that never changes, and the next page's token.
func paginate[T any](r *request, limits pageLimits, items []T) (page []T, next string, err error) {
	return paginateBy(r, limits, items, func(i int) int { return i })
}

// paginateBy pages through items whose positions rise. A token holds a position
// and not an index, so a deletion between two pages makes nothing else go missing.
func paginateBy[T any](
	r *request, limits pageLimits, items []T, position func(i int) int,
) (page []T, next string, err error) {
	if limits == (pageLimits{}) {
		return items, "", nil
	}
	size := r.numberOr("MaxResults", limits.most)
	if size < limits.least || size > limits.most {
		return nil, "",
			invalidValue("Value ( %d ) for parameter maxResults is invalid. Expecting a value from %d to %d.",
				size, limits.least, limits.most)
	}
	if r.conditions.PageSize > 0 {
		size = min(size, r.conditions.PageSize)
	}

	prefix, start := r.action+"-", 0
	if token := r.text("NextToken"); token != "" {
		digits, ours := strings.CutPrefix(token, prefix)
		from, err := strconv.Atoi(digits)
		if !ours || err != nil {
			return nil, "", refuse("InvalidPaginationToken", "The token '%s' is invalid", token)
		}
		start = sort.Search(len(items), func(i int) bool { return position(i) >= from })
	}
	if end := start + size; end < len(items) {
		return items[start:end], prefix + strconv.Itoa(position(end)), nil
	}
	return items[start:], "", nil
}

// listPage is the whole reply of an action that filters and pages a fixed list.
func listPage[T any](
	r *request, set string, limits pageLimits, known fields[T], items []T, view func(T) doc,
) (doc, error) {
	items, err := known.filter(r, items)
	if err != nil {
		return nil, err
	}
	page, next, err := paginate(r, limits, items)
	return doc{set: docs(page, view), "nextToken": next}, err
}

// listed is a resource that has a Describe action.
type listed interface {
	resource
	view(*request) doc
}

// listing defines the Describe action for one kind of resource.
type listing[T listed] struct {
	idParam string
	set     string // the reply's element
	pages   pageLimits
	fields  fields[T]
}

func (l listing[T]) describe(r *request) (doc, error) {
	page, next, err := l.page(r)
	return doc{l.set: views(r, page), "nextToken": next}, err
}

func (l listing[T]) page(r *request) (page []T, next string, err error) {
	if ids := r.texts(l.idParam); len(ids) > 0 {
		if r.has("MaxResults") {
			return nil, "",
				invalidCombination("The parameter %s cannot be used with the parameter maxResults", l.idParam)
		}
		named, err := findAll[T](r, ids)
		if err != nil {
			return nil, "", err
		}
		page, err = l.fields.filter(r, named)
		return page, "", err
	}
	items := where(r.estate, func(t T) bool { return r.sees(t) })
	page, next, err = paginateBy(r, l.pages, items, func(i int) int { return items[i].base().Serial })
	if err != nil {
		return nil, "", err
	}
	// EC2 does not promise full pages, so a filter gets the worst case: it applies to a page that is already cut.
	page, err = l.fields.filter(r, page)
	return page, next, err
}

func views[T listed](r *request, items []T) []doc {
	return docs(items, func(t T) doc { return t.view(r) })
}
