package etcd

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubeaws/kube-aws/internal/model/pki"
	"github.com/kubeaws/kube-aws/internal/testutil/etcdfile"
)

var ourKey, otherKey = base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{1}, 32)), base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{2}, 32))

func inspect(t *testing.T, snapshot []byte) (*Contents, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "snapshot.db")
	if err := os.WriteFile(path, snapshot, 0o600); err != nil {
		t.Fatal(err)
	}
	return Inspect(path, pki.Set{pki.EncryptionKey: []byte(ourKey + "\n")})
}

func TestOnlyThePresentStateOfEachSecretCounts(t *testing.T) {
	snapshot, err := etcdfile.Snapshot("",
		etcdfile.Secret("a/rewritten", otherKey), etcdfile.Secret("a/rewritten", ourKey),
		etcdfile.Secret("a/deleted", otherKey), etcdfile.Write{Key: "/registry/secrets/a/deleted"},
		etcdfile.Secret("a/foreign", ourKey), etcdfile.Secret("a/foreign", otherKey),
		etcdfile.Write{Key: "/registry/secrets/a/plain", Value: []byte("k8s\x00")},
		etcdfile.Write{Key: "/registry/secrets/a/short", Value: []byte("k8s:enc:secretbox:v1:key1:x")},
		etcdfile.Write{Key: "/other/secrets/a/kms", Value: []byte("k8s:enc:kms:v2:x")},
		etcdfile.Write{Key: "/registry/pods/a/web", Value: []byte("k8s\x00")},
	)
	if err != nil {
		t.Fatal(err)
	}
	contents, err := inspect(t, snapshot)
	if want := []string{"/other/secrets/a/kms", "a/foreign", "a/plain", "a/short"}; err != nil ||
		!slices.Equal(contents.Unreadable, want) || contents.Secrets != 5 || contents.Objects != 6 {
		t.Errorf("got %+v, %v", contents, err)
	}
}

func TestADamagedSnapshotIsRefusedWithItsCause(t *testing.T) {
	whole, err := etcdfile.Snapshot("", etcdfile.Secret("a/b", ourKey))
	if err != nil {
		t.Fatal(err)
	}
	database, metaPages := whole[:len(whole)-32], 2*os.Getpagesize()
	for name, test := range map[string]struct {
		file []byte
		says string
	}{
		"empty":                   {nil, "truncated"},
		"cut short":               {whole[:len(whole)/2], "truncated"},
		"a member's own database": {database, "etcdctl snapshot save"},
		"one byte changed":        {bytes.Replace(whole, []byte("a/b"), []byte("a/c"), 1), "does not match its checksum"},
		"something else":          {etcdfile.WithChecksum(make([]byte, len(database))), "not a database"},
		"saved from a bad disk":   {etcdfile.WithChecksum(slices.Concat(database[:metaPages], make([]byte, len(database)-metaPages))), "pages are damaged"},
	} {
		if _, err := inspect(t, test.file); err == nil || !strings.Contains(err.Error(), test.says) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestARekeyedSnapshotNeedsNoFormerKey(t *testing.T) {
	snapshot, err := etcdfile.Snapshot("", etcdfile.Secret("a/old", otherKey), etcdfile.SecretUnder("a/new", "key2", ourKey),
		etcdfile.Write{Key: "/registry/configmaps/kube-system/extension-apiserver-authentication", Value: []byte("the former CA")},
		etcdfile.Write{Key: "/registry/configmaps/kube-system/kube-root-ca.crt", Value: []byte("the former CA")},
		etcdfile.Write{Key: "/registry/configmaps/a/kube-root-ca.crt", Value: []byte("the former CA")},
		etcdfile.Write{Key: "/registry/configmaps/a/my-kube-root-ca.crt", Value: []byte("k8s\x00")},
		etcdfile.Write{Key: "/registry/pods/a/kube-root-ca.crt", Value: []byte("k8s\x00")})
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.Create(filepath.Join(t.TempDir(), "snapshot.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rotatedFrom := func(former string) pki.Set {
		return pki.Set{pki.EncryptionKey: []byte(ourKey), pki.HistoryFile: []byte(`{"firstCA": "abc", "encryptionKeys": ["` + former + `"]}`)}
	}
	if _, err := file.Write(snapshot); err != nil {
		t.Fatal(err)
	}
	if before, err := Inspect(file.Name(), rotatedFrom("lost")); err != nil || !slices.Equal(before.Unreadable, []string{"a/old"}) {
		t.Fatalf("before: got %+v, %v", before, err)
	}
	if err := Rekey(file, rotatedFrom(otherKey)); err != nil {
		t.Fatal(err)
	}
	if after, err := Inspect(file.Name(), rotatedFrom("lost")); err != nil || len(after.Unreadable) > 0 || after.Secrets != 2 || after.Objects != 4 {
		t.Errorf("after: got %+v, %v", after, err)
	}
}
