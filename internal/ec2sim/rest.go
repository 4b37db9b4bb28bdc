package ec2sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// The services that speak REST with JSON, and Elastic Load Balancing, whose two APIs speak Query under one name.
const (
	serviceEKS       = "eks"
	serviceScheduler = "scheduler"
	serviceBalancing = "elasticloadbalancing"
)

// restActions names each call by its method and path. A * in the path is the parameter "name".
var restActions = map[string]string{
	"GET /addons/supported-versions":  "DescribeAddonVersions",
	"GET /cluster-versions":           "DescribeClusterVersions",
	"GET /clusters":                   "ListClusters",
	"POST /clusters":                  "CreateCluster",
	"GET /clusters/*":                 "DescribeCluster",
	"DELETE /clusters/*":              "DeleteCluster",
	"POST /clusters/*/access-entries": "CreateAccessEntry",
	"POST /clusters/*/addons":         "CreateAddon",
	"POST /clusters/*/update-config":  "UpdateClusterConfig",
	"GET /schedules":                  "ListSchedules",
	"GET /schedules/*":                "GetSchedule",
	"POST /schedules/*":               "CreateSchedule",
	"PUT /schedules/*":                "UpdateSchedule",
	"DELETE /schedules/*":             "DeleteSchedule",
}

func decodeREST(call Call, req *http.Request, body []byte) (Call, error) {
	call.Params, call.Write = req.URL.Query(), req.Method != http.MethodGet
	call.Action = restActions[req.Method+" "+req.URL.Path]
	if segments := strings.Split(req.URL.Path, "/"); call.Action == "" && len(segments) > 2 {
		call.Params.Set("name", segments[2])
		segments[2] = "*"
		call.Action = restActions[req.Method+" "+strings.Join(segments, "/")]
	}
	if call.Action == "" {
		return Call{}, fmt.Errorf("no action at %s %s", req.Method, req.URL.Path)
	}
	if len(body) == 0 {
		return call, nil
	}
	var input map[string]any
	if err := json.Unmarshal(body, &input); err != nil {
		return Call{}, err
	}
	listTags(call.Params, input)
	for name, value := range input {
		flatten(call.Params, name, value)
	}
	return call, nil
}

// listTags moves a map of tags out of the input, and writes it as EC2's list: a key may hold dots.
func listTags(into url.Values, input map[string]any) {
	given, _ := input["tags"].(map[string]any)
	delete(input, "tags")
	var list []any
	for _, key := range slices.Sorted(maps.Keys(given)) {
		list = append(list, map[string]any{"Key": key, "Value": given[key]})
	}
	flatten(into, "tags", list)
}
