//go:build e2e && e2e_full && linux

package boot

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/kubeaws/kube-aws/e2e/internal/testbed"
)

// wellBeforeTimeout is a third of the time that a node has by default.
const wellBeforeTimeout = 5 * time.Minute

func TestTrafficNeedsTheVXLANRule(t *testing.T) {
	testbed.Run(t, func(bed *testbed.Bed) {
		bed.AWS.EditTemplates(func(_, template string) string { return withoutResourcesOfPort(t, template, 8472) })
		c := bed.NewCluster(small)
		c.Up()
		pods := startProbes(c, 2)
		for _, pod := range pods {
			c.Eventually("a pod reaches itself", time.Minute, func() error { return podsTalk(c, []testbed.Object{pod}) })
		}
		err := testbed.Retry(15*time.Second, func() error { return podsTalk(c, pods) })
		if err == nil || !strings.Contains(err.Error(), "Timeout") {
			t.Errorf("with no rule for vxlan, traffic between nodes should time out: %v", err)
		}
	})
}

func withoutResourcesOfPort(t *testing.T, template string, port float64) string {
	var document map[string]any
	if err := json.Unmarshal([]byte(template), &document); err != nil {
		t.Error(err)
	}
	resources, _ := document["Resources"].(map[string]any)
	for id, resource := range resources {
		if properties, _ := resource.(map[string]any)["Properties"].(map[string]any); properties["FromPort"] == port {
			delete(resources, id)
		}
	}
	edited, _ := json.Marshal(document)
	return string(edited)
}

func TestUpNeedsTheSignalPermission(t *testing.T) {
	testbed.Run(t, func(bed *testbed.Bed) {
		bed.AWS.EditTemplates(func(_, template string) string {
			return strings.ReplaceAll(template, "cloudformation:SignalResource", "cloudformation:DescribeStackResource")
		})
		c := bed.NewCluster(small)
		c.Edit("etcd: {createTimeout: PT5M}")
		mustMention(t, c.Fails("up", "--yes"), "could not signal CloudFormation", "not authorized to perform: cloudformation:SignalResource")
	})
}

const unitThatBreaksTheKubelet = `
worker:
  nodePools:
    - name: general
      count: 1
      customSystemdUnits:
        - name: licence-check.service
          content: |
            [Unit]
            Before=kubelet.service
            [Service]
            Type=oneshot
            ExecStart=/bin/sh -c 'echo the licence has expired; exit 1'
            [Install]
            RequiredBy=kubelet.service
`

// One cluster serves both, since `up` goes on from the stack that failed.
func TestFailedBootsExplainThemselves(t *testing.T) {
	testbed.Run(t, func(bed *testbed.Bed) {
		c := bed.NewCluster(unitThatBreaksTheKubelet)
		// No check reads the text of a file that a flag names.
		c.Edit("controller: {customFiles: [{path: /etc/site/egress.yaml, content: 'kind: Nonsense'}]}\n" +
			"kubernetes: {apiServer: {extraArgs: {egress-selector-config-file: /etc/site/egress.yaml}}}")
		mustMention(t, failFast(t, c), c.LastLaunched("control-plane").ID, "kube-apiserver", "failed to read egress selector config")

		c.Edit("kubernetes: null")
		// The node reports while the unit's fourth run has logged much, but not yet the cause.
		c.Edit(strings.Replace(unitThatBreaksTheKubelet, "ExecStart=/bin/sh -c '",
			"Restart=on-failure\n            ExecStart=/bin/sh -c 'seq 30; sleep 5; ", 1))
		output := failFast(t, c)
		explanation := []string{c.LastLaunched("pool-general").ID, "licence-check.service", "the licence has expired"}
		mustMention(t, output, explanation...)
		diagnosis, _ := c.Try("diagnose")
		mustMention(t, diagnosis.Stdout, explanation...)
	})
}

func failFast(t *testing.T, c *testbed.Cluster) string {
	began := time.Now()
	output := c.Fails("up", "--yes")
	if took := time.Since(began); took > wellBeforeTimeout {
		t.Errorf("up took %s to fail", took.Round(time.Second))
	}
	return output
}
