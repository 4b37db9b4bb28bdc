package ec2sim

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"
)

type keyPair struct {
	meta
	Name        string
	Type        string
	Fingerprint string
	PublicKey   string
}

var keyPairListing = listing[*keyPair]{
	idParam: "KeyPairId",
	set:     "keySet",
	pages:   pageLimits{},
	fields: fields[*keyPair]{
		"key-pair-id": idField[*keyPair],
		"key-name":    textField(func(k *keyPair) string { return k.Name }),
		"fingerprint": textField(func(k *keyPair) string { return k.Fingerprint }),
	},
}

func (k *keyPair) view(r *request) doc {
	d := doc{
		"keyPairId": k.ID, "keyName": k.Name, "keyType": k.Type, "keyFingerprint": k.Fingerprint,
		"createTime": k.Created, "tagSet": k.Tags.view(),
	}
	if r.flag("IncludePublicKey") {
		d["publicKey"] = k.PublicKey
	}
	return d
}

func (e *estate) keyNamed(name string) (*keyPair, bool) {
	return first(e, func(k *keyPair) bool { return k.Name == name })
}

func (r *request) checkKeyName(name string) error {
	if k, ok := r.keyNamed(name); !ok || !r.sees(k) {
		return refuse("InvalidKeyPair.NotFound", "The key pair '%s' does not exist", name)
	}
	return nil
}

func describeKeyPairs(r *request) (doc, error) {
	names := r.texts("KeyName")
	for _, name := range names {
		if err := r.checkKeyName(name); err != nil {
			return nil, err
		}
	}
	keys, _, err := keyPairListing.page(r)
	return doc{keyPairListing.set: views(r, keep(keys, func(k *keyPair) bool { return allows(names, k.Name) }))}, err
}

func importKeyPair(r *request) (doc, error) {
	if err := r.require("KeyName", "PublicKeyMaterial"); err != nil {
		return nil, err
	}
	k, ok := parsePublicKey(r.text("PublicKeyMaterial"))
	if !ok {
		return nil, refuse("InvalidKey.Format", "Key is not in valid OpenSSH public key format")
	}
	k.Name = r.text("KeyName")
	if len(k.Name) > 255 {
		return nil, invalidValue("The key name is longer than 255 characters")
	}
	if _, taken := r.keyNamed(k.Name); taken {
		return nil, refuse("InvalidKeyPair.Duplicate", "The keypair already exists")
	}
	if err := create(r, k); err != nil {
		return nil, err
	}
	return k.view(r), nil
}

// parsePublicKey reads an authorized_keys line, which the wire wraps in base64.
func parsePublicKey(material string) (*keyPair, bool) {
	line, err := base64.StdEncoding.DecodeString(material)
	words := strings.Fields(string(line))
	if err != nil || len(words) < 2 || words[0] != "ssh-ed25519" && words[0] != "ssh-rsa" {
		return nil, false
	}
	blob, err := base64.StdEncoding.DecodeString(words[1])
	sum := sha256.Sum256(blob)
	return &keyPair{
		Type:        strings.TrimPrefix(words[0], "ssh-"),
		Fingerprint: base64.StdEncoding.EncodeToString(sum[:]),
		PublicKey:   string(line),
	}, err == nil
}

// deleteKeyPair succeeds for a name that does not exist, but not for such an ID.
func deleteKeyPair(r *request) (doc, error) {
	if r.has("KeyName") {
		if k, ok := r.keyNamed(r.text("KeyName")); ok {
			r.remove(k)
		}
		return done(), nil
	}
	k, err := findParam[*keyPair](r, "KeyPairId")
	if err != nil {
		return nil, err
	}
	r.remove(k)
	return done().with(doc{"keyPairId": k.ID}), nil
}
