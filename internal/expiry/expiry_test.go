package expiry

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"math/rand/v2"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var someDeadline = time.Date(2031, 5, 4, 3, 2, 1, 0, time.UTC)

type part struct{ Type, Body string }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gzipped(plain string) string {
	var packed strings.Builder
	writer := gzip.NewWriter(&packed)
	must(io.WriteString(writer, plain))
	must(0, writer.Close())
	return packed.String()
}

// parse flattens user data into its parts, as cloud-init does.
func parse(data []byte) []part {
	var source io.Reader = bytes.NewReader(data)
	if bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		source = must(gzip.NewReader(source))
	}
	message := must(mail.ReadMessage(source))
	if message.Header.Get("MIME-Version") == "" {
		panic("without a MIME-Version, cloud-init takes it all for one part")
	}
	return leaves(message.Header, message.Body)
}

func leaves(header mail.Header, body io.Reader) (parts []part) {
	kind, params, err := mime.ParseMediaType(header.Get("Content-Type"))
	if must(kind, err) != "multipart/mixed" {
		if header.Get("Content-Transfer-Encoding") == "base64" {
			body = base64.NewDecoder(base64.StdEncoding, body)
		}
		return []part{{kind, string(must(io.ReadAll(body)))}}
	}
	for reader := multipart.NewReader(body, params["boundary"]); ; {
		next, err := reader.NextRawPart()
		if errors.Is(err, io.EOF) {
			return parts
		}
		parts = append(parts, leaves(mail.Header(must(next, err).Header), next)...)
	}
}

func TestUserDataKeepsTheUsersOwn(t *testing.T) {
	const (
		shell   = "#!/bin/sh\necho one\n\n--\necho two\n"
		config  = "#cloud-config\npackages: [htop]"
		foreign = "#!/bin/sh\necho 'größe 日本'\n"
		mailer  = "#!/bin/sh\nsendmail root <<END\nMIME-Version: 1.0\nEND\n"
		archive = "Content-Type: multipart/mixed; boundary=\"own\"\nMIME-Version: 1.0\n\n" +
			"--own\nContent-Type: text/x-shellscript\n\n" + shell +
			"\n--own\nContent-Type: text/cloud-config\n\n" + config + "\n--own--\n"
	)
	plain := func(body string) []part { return []part{{"text/plain", body}} }
	archived := []part{{"text/x-shellscript", shell}, {"text/cloud-config", config}}
	long := shell + strings.Repeat("echo again\n", 3000)
	cutShort := gzipped(shell)[:20]

	for name, c := range map[string]struct {
		own  string
		want []part
	}{
		"none":                          {"", nil},
		"shell":                         {shell, plain(shell)},
		"cloud-config":                  {config, plain(config)},
		"non-ASCII":                     {foreign, plain(foreign)},
		"script that quotes a header":   {mailer, plain(mailer)},
		"long":                          {long, plain(long)},
		"gzip":                          {gzipped(foreign), plain(foreign)},
		"gzip cut short":                {cutShort, plain(cutShort)},
		"multipart":                     {archive, archived},
		"multipart in gzip":             {gzipped(archive), archived},
		"multipart from a mailbox":      {"From nobody Tue Jan  1 00:00:00 2030\n" + archive, archived},
		"multipart after other headers": {"Subject: set up\n the machine\n" + archive, archived},
	} {
		t.Run(name, func(t *testing.T) {
			data := must(UserData([]byte(c.own), someDeadline))
			want := append([]part{{"text/cloud-boothook", script("", metadataService, someDeadline)}}, c.want...)
			if diff := cmp.Diff(want, parse(data)); diff != "" {
				t.Errorf("parts (-want +got):\n%s", diff)
			}
			if len(data) > 16384 {
				t.Errorf("%d bytes are more than EC2 takes", len(data))
			}
			readable := !bytes.ContainsFunc(data, func(r rune) bool { return r > '~' })
			if readable != (c.own != long) {
				t.Errorf("ASCII = %t; only what is too long should be compressed", readable)
			}
			if !bytes.Equal(data, must(UserData([]byte(c.own), someDeadline))) {
				t.Error("a second call gave other bytes")
			}
		})
	}
}

func TestUserDataRefusesWhatCannotFit(t *testing.T) {
	noise := make([]byte, 16000)
	must(rand.NewChaCha8([32]byte{}).Read(noise))
	if _, err := UserData(noise, someDeadline); err == nil || !strings.Contains(err.Error(), "limit of 16384") {
		t.Errorf("got %v, want an error that names the limit", err)
	}
}

func TestReadableTag(t *testing.T) {
	for key, want := range map[string]bool{
		"zonedeck:expires": true, "a+b=c,d.e@f_g-h": true,
		"kubernetes.io/role": false, "cost centre": false, "größe": false,
		"": false, ".": false, "..": false, "_index": false,
	} {
		if got := ReadableTag(key); got != want {
			t.Errorf("ReadableTag(%q) = %t, want %t", key, got, want)
		}
	}
}
