//go:build boot

package lab

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// webFor is all that one guest can reach on the host: cloud-init's seed, its metadata, and the mirror.
func webFor(a account, i instance) http.Handler {
	hostname := "ip-" + strings.ReplaceAll(i.PrivateIP.String(), ".", "-")
	identity := fmt.Sprintf("instance-id: %s\nlocal-hostname: %s\npublic-keys: [%q]\n",
		i.ID, hostname, strings.TrimSpace(a.publicKeyOf(i)))
	token := rand.Text()

	mux := http.NewServeMux()
	mux.Handle("GET /seed/meta-data", fixed(identity))
	mux.Handle("GET /seed/user-data", fixed(a.userDataOf(i)))
	mux.Handle("GET /seed/vendor-data", fixed(""))
	mux.Handle("GET /seed/network-config", fixed("config: disabled"))
	mux.Handle("PUT /latest/api/token", fixed(token))
	mux.HandleFunc("GET /latest/meta-data/tags/instance/{key}", func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("X-aws-ec2-metadata-token") != token {
			http.Error(w, "no token", http.StatusUnauthorized)
			return
		}
		for _, tag := range a.instances(i.ID)[0].Tags {
			if tag.Key == req.PathValue("key") && i.MetadataTags == "enabled" {
				fixed(tag.Value).ServeHTTP(w, req)
				return
			}
		}
		http.NotFound(w, req)
	})
	mux.HandleFunc("GET /v2/", serveImages)
	mux.Handle("GET /", http.FileServer(http.Dir(filepath.Join(mirrorDir, "www"))))
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		// apt asks for /./NAME, and the mux would redirect it to a name that is escaped twice.
		req.URL.Path, req.URL.RawPath = strings.ReplaceAll(req.URL.Path, "/./", "/"), ""
		mux.ServeHTTP(w, req)
	})
}

// fixed gives the same answer to any request.
type fixed string

func (f fixed) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	_, _ = io.WriteString(w, string(f)) // a client that has gone needs no reply
}

// serveImages is a registry that knows an image by the last part of its name, whatever the tag.
func serveImages(w http.ResponseWriter, req *http.Request) {
	folder, reference := path.Split(req.URL.Path)
	repository, kind := path.Split(path.Clean(folder))
	images := filepath.Join(mirrorDir, "images")
	switch kind {
	case "blobs":
		http.ServeFile(w, req, filepath.Join(images, reference))
	case "manifests":
		manifest, err := os.ReadFile(filepath.Join(images, path.Base(repository)+".json"))
		if err != nil {
			http.NotFound(w, req)
			return
		}
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		w.Header().Set("Content-Length", fmt.Sprint(len(manifest)))
		w.Header().Set("Docker-Content-Digest", fmt.Sprintf("sha256:%x", sha256.Sum256(manifest)))
		fixed(manifest).ServeHTTP(w, req)
	}
}
