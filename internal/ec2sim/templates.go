package ec2sim

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// launchTemplate keeps each version's data as it was sent, since that has the
// same shape as the parameters of RunInstances. Version 1 is the default.
type launchTemplate struct {
	meta
	Name     string
	Versions []params
}

func (r *request) findTemplate(reference params) (*launchTemplate, error) {
	id, name := reference.text("LaunchTemplateId"), reference.text("LaunchTemplateName")
	if (id == "") == (name == "") {
		return nil, invalidCombination(
			"Either a launch template ID or a launch template name must be specified, but not both.")
	}
	if id != "" {
		return find[*launchTemplate](r, id)
	}
	if t, ok := first(r.estate, func(t *launchTemplate) bool { return t.Name == name && r.sees(t) }); ok {
		return t, nil
	}
	return nil, refuse("InvalidLaunchTemplateName.NotFoundException",
		"The specified launch template, with template name %s, does not exist.", name)
}

// resolve returns the number of a version given as a number, $Latest, $Default or nothing.
func (t *launchTemplate) resolve(version string) (int, error) {
	switch version {
	case "", "$Default":
		return 1, nil
	case "$Latest":
		return len(t.Versions), nil
	}
	if n, err := strconv.Atoi(version); err == nil && n >= 1 && n <= len(t.Versions) {
		return n, nil
	}
	return 0, refuse("InvalidLaunchTemplateId.VersionNotFound",
		"Could not find launch template version %s of %s.", version, t.ID)
}

// overTemplate returns the parameters of a launch, laid over those of its template.
func (r *request) overTemplate() (params, error) {
	if !r.has("LaunchTemplate") {
		return r.params, nil
	}
	t, err := r.findTemplate(r.at("LaunchTemplate"))
	if err != nil {
		return params{}, err
	}
	version, err := t.resolve(r.text("LaunchTemplate.Version"))
	if err != nil {
		return params{}, err
	}
	data := t.Versions[version-1]
	merged := overlay(data, r.params)
	// These lists add up; whoever reads them lets the later entries win.
	for _, name := range []string{"BlockDeviceMapping", "TagSpecification"} {
		both := map[string]params{}
		for i, item := range slices.Concat(data.list(name), r.list(name)) {
			both[strconv.Itoa(i+1)] = item
		}
		merged.Fields[name] = params{Fields: both}
	}
	merged.Fields["MetadataOptions"] = overlay(data.at("MetadataOptions"), r.at("MetadataOptions"))
	return merged, nil
}

// overlay returns under's fields, each replaced as a whole if over has it too.
func overlay(under, over params) params {
	merged := cloneWritable(under.Fields)
	maps.Copy(merged, over.Fields)
	return params{Fields: merged}
}

func (r *request) templateData() (params, error) {
	data := r.at("LaunchTemplateData")
	if data.has("InstanceType") && data.has("InstanceRequirements") {
		return data, invalidCombination("InstanceType and InstanceRequirements cannot both be specified.")
	}
	return data, cmp.Or(r.require("LaunchTemplateData"), checkUserData(data.text("UserData")))
}

func createLaunchTemplate(r *request) (doc, error) {
	if err := r.require("LaunchTemplateName"); err != nil {
		return nil, err
	}
	data, err := r.templateData()
	if err != nil {
		return nil, err
	}
	t := &launchTemplate{Name: r.text("LaunchTemplateName"), Versions: []params{data}}
	if exists(r.estate, func(other *launchTemplate) bool { return other.Name == t.Name }) {
		return nil, refuse("InvalidLaunchTemplateName.AlreadyExistsException", "Launch template name already in use.")
	}
	if err := create(r, t); err != nil {
		return nil, err
	}
	return doc{"launchTemplate": doc{
		"launchTemplateId": t.ID, "launchTemplateName": t.Name, "createTime": t.Created,
		"defaultVersionNumber": 1, "latestVersionNumber": 1, "tagSet": t.Tags.view(),
	}}, nil
}

func createLaunchTemplateVersion(r *request) (doc, error) {
	t, err := r.findTemplate(r.params)
	if err != nil {
		return nil, err
	}
	data, err := r.templateData()
	if err != nil {
		return nil, err
	}
	if r.has("SourceVersion") {
		source, err := t.resolve(r.text("SourceVersion"))
		if err != nil {
			return nil, err
		}
		data = overlay(t.Versions[source-1], data)
	}
	t.Versions = append(t.Versions, data)
	return doc{"launchTemplateVersion": t.versionView(r, len(t.Versions))}, nil
}

func describeLaunchTemplateVersions(r *request) (doc, error) {
	t, err := r.findTemplate(r.params)
	if err != nil {
		return nil, err
	}
	var numbers []int
	for _, version := range r.texts("LaunchTemplateVersion") {
		n, err := t.resolve(version)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, n)
	}
	if numbers == nil {
		for n := len(t.Versions); n > 0; n-- {
			numbers = append(numbers, n)
		}
	}
	return listPage(r, "launchTemplateVersionSet", pageLimits{1, 200}, nil, numbers, func(n int) doc {
		return t.versionView(r, n)
	})
}

func (t *launchTemplate) versionView(r *request, n int) doc {
	data := echo(t.Versions[n-1], "")
	if image := r.region.Image(t.Versions[n-1].text("ImageId")); image != nil && r.flag("ResolveAlias") {
		data["imageId"] = image.ID
	}
	return doc{
		"launchTemplateId": t.ID, "launchTemplateName": t.Name, "versionNumber": n, "defaultVersion": n == 1,
		"createTime": t.Created, "launchTemplateData": data,
	}
}

// echo turns template data from its request form into its reply form. The names
// differ by a rule: the first letter goes to lower case, and a list gains "Set".
func echo(p params, parent string) doc {
	d := doc{}
	for name, field := range p.Fields {
		initial, size := utf8.DecodeRuneInString(name)
		element := string(unicode.ToLower(initial)) + name[size:]
		switch items := p.list(name); {
		case field.Fields == nil:
			d[element] = field.Value
		case items == nil:
			d[element] = echo(field, name)
		case parent == "NetworkInterface" && name == "SecurityGroupId": // the exception to the rule
			ids := pluck(items, func(id params) string { return renderXML("groupId", id.Value) })
			d["groupSet"] = rawXML(strings.Join(ids, ""))
		case items[0].Fields == nil:
			d[element+"Set"] = p.texts(name)
		default:
			d[element+"Set"] = docs(items, func(item params) doc { return echo(item, name) })
		}
	}
	return d
}
