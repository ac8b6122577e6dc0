package etcd

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"regexp"

	"go.etcd.io/bbolt"
	"go.etcd.io/etcd/api/v3/mvccpb"

	"github.com/kubeaws/kube-aws/internal/model/pki"
)

// publishedCAs matches the ConfigMaps of CAs that Kubernetes makes afresh if they are missing.
// API servers never take a CA out of the first. The second would be corrected,
// but a pod that starts before then keeps the CA that it has read.
var publishedCAs = regexp.MustCompile(`^/registry/configmaps/(kube-system/extension-apiserver-authentication|[^/]+/kube-root-ca\.crt)$`)

// Rekey makes a copy of a snapshot fit credentials that have been rotated since:
// its Secrets go under the present key, and the CAs of its day are taken out. So
// no node ever needs a former key again. The file must have passed Inspect.
func Rekey(file *os.File, credentials pki.Set) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := file.Truncate(info.Size() - sha256.Size); err != nil {
		return err
	}
	// etcd keeps no free list either.
	db, err := bbolt.Open(file.Name(), 0o600, &bbolt.Options{NoSync: true, NoFreelistSync: true})
	if err != nil {
		return err
	}
	if err := errors.Join(db.Update(func(tx *bbolt.Tx) error { return rekey(tx.Bucket([]byte("key")), credentials) }), db.Close()); err != nil {
		return err
	}
	hash := sha256.New()
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if _, err := file.Write(hash.Sum(nil)); err != nil {
		return err
	}
	_, err = file.Seek(0, io.SeekStart)
	return err
}

func rekey(history *bbolt.Bucket, credentials pki.Set) error {
	ring, forget := credentials.Keyring(), credentials.HasReplacedCAs()
	// A bucket cannot change while it is walked. Nil deletes a revision.
	changed := map[string][]byte{}
	err := history.ForEach(func(revision, record []byte) (err error) {
		var kv mvccpb.KeyValue
		if err := kv.Unmarshal(record); err != nil {
			return err
		}
		if forget && publishedCAs.Match(kv.Key) {
			changed[string(revision)] = nil
		} else if current := ring.Current(kv.Value); current != nil && !bytes.Equal(current, kv.Value) {
			kv.Value = current
			changed[string(revision)], err = kv.Marshal()
		}
		return err
	})
	for revision, record := range changed {
		if record == nil {
			err = errors.Join(err, history.Delete([]byte(revision)))
		} else {
			err = errors.Join(err, history.Put([]byte(revision), record))
		}
	}
	return err
}
