package keymap

import "slices"

// firstActions are those that every config file can have known of. The list never grows.
var firstActions = []Action{
	ShowMatrix, ShowEnvironments, Up, Down, Left, Right, PageUp, PageDown, Top, Bottom, Confirm, Back, Filter, Refresh,
	Copy, Save, Region, Profile, Doctor, Permissions, Help, Quit,
	Choose, Clear, OnlyChosen, Pin, Automatic, Create, Edit, Cells, Sort, Reverse, World, Demo,
	SSH, SSHConfig, AllowMe, Console, Extend, Stop, Start, Resume, Discover, AllRegions, Delete, Collect, Forget,
}

// yield moves a later action to alt and its key, if the user has given that key to another.
// An upgrade must not break a config file.
func (m Map) yield(wanted map[Action]keyList) {
	for i, later := range m.bindings {
		if wanted[later.Action] != nil || slices.Contains(firstActions, later.Action) {
			continue
		}
		for k, key := range later.Keys {
			taken := slices.ContainsFunc(m.bindings, func(b Binding) bool {
				return overlap(b.Scope, later.Scope) && slices.Contains(wanted[b.Action], key)
			})
			if taken {
				m.bindings[i].Keys[k] = "alt+" + key
			}
		}
	}
}
