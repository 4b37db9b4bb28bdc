// Package kube makes the few calls to a Kubernetes API that zonedeck needs.
package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/text"
)

// Client is one cluster's API. Its HTTP client brings the trust and the credentials.
type Client struct {
	HTTP   *http.Client
	Server string
}

// Refusal is an answer of the API's that is no success.
type Refusal struct {
	Status  int
	Message string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("the Kubernetes API answered %d: %s", r.Status, r.Message)
}

// StatusOf is that of the Refusal in err's tree, or 0 if the API has not answered.
func StatusOf(err error) int {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Status
	}
	return 0
}

func (c Client) call(ctx context.Context, method, target, contentType string, body []byte, into any) error {
	request, err := http.NewRequestWithContext(ctx, method, c.Server+target, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	reply, err := c.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusMultipleChoices {
		var status struct{ Message string }
		_ = json.NewDecoder(reply.Body).Decode(&status) // a proxy's page has no message
		return &Refusal{reply.StatusCode, text.Line(cmp.Or(status.Message, http.StatusText(reply.StatusCode)))}
	}
	return json.NewDecoder(reply.Body).Decode(into)
}

// Node is what zonedeck reads of one.
type Node struct {
	Name   string
	Labels map[string]string
	Ready  bool
	Why    string // it is not ready
}

// Nodes returns the cluster's nodes by the IDs of their instances.
func (c Client) Nodes(ctx context.Context) (map[string]Node, error) {
	var list struct {
		Items []struct {
			Metadata Node
			Spec     struct{ ProviderID string }
			Status   struct {
				Conditions []struct{ Type, Status, Message string }
			}
		}
	}
	if err := c.call(ctx, http.MethodGet, "/api/v1/nodes", "", nil, &list); err != nil {
		return nil, err
	}
	nodes := map[string]Node{}
	for _, item := range list.Items {
		node := item.Metadata
		for _, condition := range item.Status.Conditions {
			if condition.Type == "Ready" {
				node.Ready, node.Why = condition.Status == "True", text.Line(condition.Message)
			}
		}
		nodes[path.Base(item.Spec.ProviderID)] = node
	}
	return nodes, nil
}

// Label adds labels to a node.
func (c Client) Label(ctx context.Context, node string, labels map[string]string) error {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"labels": labels}})
	if err != nil {
		return err
	}
	target := "/api/v1/nodes/" + url.PathEscape(node)
	return c.call(ctx, http.MethodPatch, target, "application/merge-patch+json", patch, &struct{}{})
}

// ImageOf returns that of the first container of a DaemonSet in kube-system, if it has one.
func (c Client) ImageOf(ctx context.Context, daemonSet string) (string, error) {
	var set struct {
		Spec struct {
			Template struct {
				Spec struct{ Containers []struct{ Image string } }
			}
		}
	}
	err := c.call(ctx, http.MethodGet, "/apis/apps/v1/namespaces/kube-system/daemonsets/"+daemonSet, "", nil, &set)
	if containers := set.Spec.Template.Spec.Containers; len(containers) > 0 {
		return containers[0].Image, err
	}
	return "", err
}

// Apply makes the objects of a manifest so, and is safe to repeat. Each kind's plural must be its name and an s.
func (c Client) Apply(ctx context.Context, manifest string) error {
	for document := range strings.SplitSeq(manifest, "\n---\n") {
		target, err := pathOf(document)
		if err != nil {
			return err
		}
		target += "?fieldManager=zonedeck&force=true"
		err = c.call(ctx, http.MethodPatch, target, "application/apply-patch+yaml", []byte(document), &struct{}{})
		if err != nil {
			return err
		}
	}
	return nil
}

func pathOf(document string) (string, error) {
	var object struct {
		APIVersion string `yaml:"apiVersion"`
		Kind       string
		Metadata   struct{ Name, Namespace string }
	}
	if err := yaml.Unmarshal([]byte(document), &object); err != nil {
		return "", err
	}
	group := "/apis/" + object.APIVersion
	if object.APIVersion == "v1" {
		group = "/api/v1"
	}
	if object.Metadata.Namespace != "" {
		group += "/namespaces/" + object.Metadata.Namespace
	}
	return group + "/" + strings.ToLower(object.Kind) + "s/" + object.Metadata.Name, nil
}
