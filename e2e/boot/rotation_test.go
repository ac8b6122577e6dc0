//go:build e2e && e2e_full && linux

package boot

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/kubeaws/kube-aws/e2e/internal/testbed"
	"github.com/kubeaws/kube-aws/internal/model/pki"
)

const rotatedConfig = `
iam: {oidcProvider: true}
etcd: {count: 3}
controller: {count: 2}
worker:
  nodePools:
    - {name: general, count: 2}
`

// leak is a copy of credentials/, and a token of that day.
type leak struct {
	files map[string]string
	token string
}

func TestEveryKeyIsReplacedUnderTraffic(t *testing.T) {
	testbed.Run(t, func(bed *testbed.Bed) {
		c := bed.NewCluster(rotatedConfig)
		c.Up()
		c.Apply(webManifest)
		c.AwaitReady(2, "pods", "--selector", "app=web")
		intact := keepsake(c, "before")
		c.Apply(manySecrets(200))
		objects := func() string {
			// A restore has Kubernetes publish the CA afresh.
			return c.Kubectl("get", "secrets,configmaps,services,serviceaccounts,deployments",
				"--field-selector", "metadata.name!=kube-root-ca.crt", "--output", "jsonpath={.items[*].metadata.uid}")
		}
		before := objects()
		c.KubeAWS("etcd", "snapshot", "earlier")

		old := leak{map[string]string{}, c.Kubectl("create", "token", "default", "--duration", "24h")}
		for _, name := range append(pki.Roots(), "admin.pem", "admin-key.pem", "apiserver-etcd-client.pem", "apiserver-etcd-client-key.pem") {
			old.files[name] = c.ReadFile("credentials/" + name)
		}
		if ways := waysIn(c, old); len(ways) != 5 {
			t.Fatalf("before the rotation, the credentials work only in these ways: %q", ways)
		}

		watch(t, c, "rotate all", func() { c.KubeAWS("rotate", "all", "--yes") })
		if after := objects(); after != before {
			t.Errorf("the objects were\n%s\nand are\n%s", before, after)
		}
		intact()
		if ways := waysIn(c, old); len(ways) > 0 {
			t.Errorf("after the rotation, the old credentials still work: %q", ways)
		}
		checkTokensVerify(t, c)
		awaitNodeObjects(c)
		checkTraffic(c, 4)
		mustMention(t, c.KubeAWS("diff"), "No changes.")
		checkNothingWasRefused(t, c)

		c.KubeAWS("etcd", "restore", "earlier", "--yes")
		intact()
		if restored := objects(); restored != before {
			t.Errorf("the objects were\n%s\nand are restored as\n%s", before, restored)
		}
		if ways := waysIn(c, old); len(ways) > 0 {
			t.Errorf("after the restore, the old credentials work again: %q", ways)
		}
		awaitNodeObjects(c)
		checkTraffic(c, 4)
	})
}

func manySecrets(count int) string {
	var manifest strings.Builder
	for i := range count {
		fmt.Fprintf(&manifest, "---\n{apiVersion: v1, kind: Secret, metadata: {name: bulk-%d}, immutable: %t, stringData: {a: b}}\n", i, i%2 == 0)
	}
	return manifest.String()
}

// waysIn lists what leaked credentials are still good for.
func waysIn(c *testbed.Cluster, old leak) (ways []string) {
	for way, who := range map[string]testbed.Caller{
		"the admin certificate": c.AsHolderOf(old.files["admin.pem"], old.files["admin-key.pem"]), "a service account token": c.WithToken(old.token),
	} {
		if _, err := who.Kubectl("", "get", "--raw", "/api"); err == nil || !strings.Contains(err.Error(), "You must be logged in") {
			ways = append(ways, fmt.Sprint(way, " (", err, ")"))
		}
	}
	for _, member := range c.Nodes("etcd") {
		if _, err := member.Try(fmt.Sprintf(`curl -fsS -m 10 --cacert /etc/etcd/pki/etcd-ca.pem --cert <(echo '%s') --key <(echo '%s') https://127.0.0.1:2379/version`,
			old.files["apiserver-etcd-client.pem"], old.files["apiserver-etcd-client-key.pem"])); err == nil {
			ways = append(ways, "the etcd client certificate")
			break
		}
	}
	var stored struct{ Kvs []struct{ Key, Value []byte } }
	c.Check(json.Unmarshal([]byte(c.Nodes("etcd")[0].Sh(withLibrary+"etcd_control get --prefix /registry/secrets/ --write-out json")), &stored))
	oldKey := pki.Set{pki.EncryptionKey: []byte(old.files[pki.EncryptionKey])}.Keyring()
	for _, kv := range stored.Kvs {
		if oldKey.Current(kv.Value) != nil {
			ways = append(ways, "the key of "+string(kv.Key))
			break
		}
	}
	trusted := c.Kubectl("get", "configmaps", "--namespace", "kube-system", "extension-apiserver-authentication", "kube-root-ca.crt", "--output", "jsonpath={.items[*].data}")
	for _, ca := range []string{"ca.pem", "front-proxy-ca.pem"} {
		// This line holds a part of the CA's key or signature.
		if lines := strings.Split(strings.TrimSpace(old.files[ca]), "\n"); strings.Contains(trusted, lines[len(lines)-3]) {
			return append(ways, "pods and extension servers trust "+ca)
		}
	}
	return ways
}
