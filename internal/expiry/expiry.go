// Package expiry builds the user data that makes a machine end itself at its
// deadline, with no IAM role and with the user's laptop shut.
package expiry

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

var (
	//go:embed boot.sh
	bootScript string
	//go:embed check.sh
	checkScript string

	readableTag = regexp.MustCompile(`^[0-9a-zA-Z+=,.@_:-]+$`)
	// mimeMessage captures a message from its first header on. Python's writer puts a mailbox line before that.
	mimeMessage = regexp.MustCompile(
		`(?i)^(?:From .*\n)?((?:[\w-]+:.*\n(?:[ \t].*\n)*)*(?:content-type|mime-version):(?s:.*))`)
)

const metadataService = "http://169.254.169.254"

// UserDataLimit is the most bytes that EC2 takes.
const UserDataLimit = 16384

// ReadableTag reports whether an instance that reads its own tags may have this key.
func ReadableTag(key string) bool {
	return readableTag.MatchString(key) && key != "." && key != ".." && key != "_index"
}

// UserData puts the boot script beside the user's own data, in a MIME multipart, and then any more parts, each with
// its headers. A zero deadline gets no script. The same input gives the same bytes, as a repeated launch request needs.
func UserData(own []byte, deadline time.Time, more ...string) ([]byte, error) {
	const hookHeaders = "Content-Type: text/cloud-boothook\n" +
		"Content-Disposition: attachment; filename=\"zonedeck-expiry\"\n\n"
	var parts []string
	if !deadline.IsZero() {
		parts = append(parts, hookHeaders+script("", metadataService, deadline))
	}
	if len(own) > 0 {
		parts = append(parts, ownPart(unpacked(own)))
	}
	parts = append(parts, more...)
	boundary := fmt.Sprintf("zonedeck-%.12x", sha256.Sum256(own))
	data := fmt.Appendf(nil, "Content-Type: multipart/mixed; boundary=\"%s\"\nMIME-Version: 1.0\n\n"+
		"--%[1]s\n%s\n--%[1]s--\n",
		boundary, strings.Join(parts, "\n--"+boundary+"\n"))
	if len(data) <= UserDataLimit {
		return data, nil
	}
	packed := Pack(data)
	if len(packed) > UserDataLimit {
		return nil, fmt.Errorf("the user data and the ttl's boot script come to %d bytes compressed, "+
			"over EC2's limit of %d; shorten the user data or drop the ttl",
			len(packed), UserDataLimit)
	}
	return packed, nil
}

// Pack compresses user data.
func Pack(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(data) // a buffer cannot fail
	_ = writer.Close()
	return packed.Bytes()
}

// ownPart wraps the user's data. cloud-init tells what a text/plain part is from
// its first line, exactly as it does for bare user data.
func ownPart(own []byte) string {
	if message := mimeMessage.FindSubmatch(own); message != nil {
		return string(message[1]) // it brings its own headers
	}
	if bytes.ContainsFunc(own, func(r rune) bool { return r >= utf8.RuneSelf }) {
		// Python's mail parser, which cloud-init uses, mangles anything but ASCII in a bare part.
		return "Content-Type: text/plain; charset=\"utf-8\"\nContent-Transfer-Encoding: base64\n\n" +
			base64.StdEncoding.EncodeToString(own)
	}
	return "Content-Type: text/plain\n\n" + string(own)
}

// unpacked undoes gzip, and leaves anything else as it is. cloud-init finds a
// multipart inside compressed user data, but not inside a compressed part.
func unpacked(data []byte) []byte {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return data
	}
	plain, err := io.ReadAll(reader)
	if err != nil {
		return data
	}
	return plain
}

// script gives the boot script for a machine whose files are under root.
func script(root, metadata string, deadline time.Time) string {
	whole := strings.Replace(bootScript, "@CHECK@", strings.TrimSpace(checkScript), 1)
	return strings.NewReplacer(
		"@ROOT@", root,
		"@METADATA@", metadata,
		"@DEADLINE@", strconv.FormatInt(deadline.Unix(), 10),
	).Replace(whole)
}
