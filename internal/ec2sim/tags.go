package ec2sim

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxTags        = 50
	maxTagKeyLen   = 127
	maxTagValueLen = 256
)

// tags is never changed in place, so resources may share one.
type tags map[string]string

func (t tags) keys() []string { return slices.Sorted(maps.Keys(t)) }

func (t tags) view() []doc {
	return docs(t.keys(), func(key string) doc {
		if t[key] == "" {
			return doc{"key": key, "value": rawXML("")} // present, though empty
		}
		return doc{"key": key, "value": t[key]}
	})
}

// plus returns t with more laid over it.
func (t tags) plus(more tags) (tags, error) {
	sum := cloneWritable(t)
	maps.Copy(sum, more)
	if len(sum) > maxTags {
		return nil, refuse("TagLimitExceeded", "The maximum number of tags per resource is %d", maxTags)
	}
	return sum, nil
}

func parseTags(list []params) (tags, error) {
	parsed := tags{}
	for _, tag := range list {
		key, value := tag.text("Key"), tag.text("Value")
		_, duplicate := parsed[key]
		switch {
		case key == "" || utf8.RuneCountInString(key) > maxTagKeyLen:
			return nil, invalidValue("Tag keys must have from 1 to %d characters", maxTagKeyLen)
		case utf8.RuneCountInString(value) > maxTagValueLen:
			return nil, invalidValue("Tag value exceeds the maximum length of %d characters", maxTagValueLen)
		case strings.HasPrefix(strings.ToLower(key), "aws:"):
			return nil, invalidValue("Tag keys starting with 'aws:' are reserved for internal use")
		case duplicate:
			return nil, invalidValue("Duplicate tag key '%s' specified.", key)
		}
		parsed[key] = value
	}
	return parsed, nil
}

// parseTagSpecifications returns the tags for each kind of resource that a call
// creates. Later specifications override earlier ones.
func parseTagSpecifications(specifications []params, created ...*kind) (map[*kind]tags, error) {
	byKind := map[*kind]tags{}
	for _, specification := range specifications {
		name := specification.text("ResourceType")
		i := slices.IndexFunc(created, func(k *kind) bool { return k.name == name })
		if i < 0 {
			return nil, invalidValue("'%s' is not a valid taggable resource type for this operation.", name)
		}
		given, err := parseTags(specification.list("Tag"))
		if err != nil {
			return nil, err
		}
		if len(given) == 0 {
			return nil, invalidValue("Tag specification must have at least one tag")
		}
		byKind[created[i]], err = byKind[created[i]].plus(given)
		if err != nil {
			return nil, err
		}
	}
	return byKind, nil
}

// create is add, with the tags from the request.
func create[T resource](r *request, res T) error {
	k := kindFor[T]()
	byKind, err := parseTagSpecifications(r.list("TagSpecification"), k)
	if err != nil {
		return err
	}
	add(r, res, byKind[k])
	return nil
}

func createTags(r *request) (doc, error) {
	if err := r.require("ResourceId", "Tag"); err != nil {
		return nil, err
	}
	given, err := parseTags(r.list("Tag"))
	if err != nil {
		return nil, err
	}
	updated := map[*meta]tags{}
	for _, id := range r.texts("ResourceId") {
		k := kindOfID(id)
		if k == nil {
			return nil, refuse("InvalidID", "The ID '%s' is not valid", id)
		}
		res, ok := byID[resource](r.estate, id)
		if !ok || !r.sees(res) {
			return nil, k.notFound(id)
		}
		updated[res.base()], err = res.base().Tags.plus(given)
		if err != nil {
			return nil, err
		}
	}
	for m, tags := range updated {
		m.Tags = tags
	}
	return done(), nil
}
