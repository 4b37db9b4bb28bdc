package yamldoc

import (
	"reflect"
	"slices"
	"strings"
)

// Fields lists the fields that are keys, those of embedded structs included.
func Fields(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return KeyOf(f) == "" })
}

// KeyOf returns the key of a struct's field, if it has one.
func KeyOf(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
