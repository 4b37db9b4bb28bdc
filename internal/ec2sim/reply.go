package ec2sim

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// doc is a reply, or a structure inside one, keyed by the names on the wire.
// Its values are docs, lists of docs or strings, times, scalars and rawXML.
type doc map[string]any

// rawXML is content that is already rendered.
type rawXML string

// done is the reply of a call that has nothing to tell.
func done() doc { return doc{"return": true} }

// with adds more's fields to d, and returns d.
func (d doc) with(more doc) doc {
	maps.Copy(d, more)
	return d
}

// docs describes each item.
func docs[T any](items []T, describe func(T) doc) []doc {
	described := make([]doc, len(items))
	for i, item := range items {
		described[i] = describe(item)
	}
	return described
}

func renderJSON(d doc) string {
	text, err := json.Marshal(d)
	if err != nil {
		panic(err) // a doc holds nothing that JSON cannot
	}
	return string(text)
}

func renderXML(name string, value any) string {
	var b strings.Builder
	writeElement(&b, name, value)
	return b.String()
}

// writeElement leaves out what is unset, as EC2 does, but keeps empty lists.
func writeElement(b *strings.Builder, name string, value any) {
	if d, isDoc := value.(doc); value == nil || value == "" || isDoc && d == nil {
		return
	}
	writeTag(b, "<", name)
	switch value := value.(type) {
	case doc:
		for _, field := range slices.Sorted(maps.Keys(value)) {
			writeElement(b, field, value[field])
		}
	case []doc:
		writeItems(b, value)
	case []string:
		writeItems(b, value)
	case rawXML:
		b.WriteString(string(value))
	case string:
		_ = xml.EscapeText(b, []byte(value)) // a Builder cannot fail
	case time.Time:
		b.WriteString(value.UTC().Format("2006-01-02T15:04:05.000Z"))
	default:
		fmt.Fprint(b, value)
	}
	writeTag(b, "</", name)
}

func writeItems[T any](b *strings.Builder, items []T) {
	for _, item := range items {
		writeElement(b, "item", item)
	}
}

func writeTag(b *strings.Builder, opening, name string) {
	b.WriteString(opening)
	b.WriteString(name)
	b.WriteByte('>')
}
