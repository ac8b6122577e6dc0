package lifecycle

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubeaws/kube-aws/e2e/internal/fakeaws"
	"github.com/kubeaws/kube-aws/e2e/internal/harness"
	"github.com/kubeaws/kube-aws/pkg/deploy"
)

func TestTheLibraryAndTheCommandShareACluster(t *testing.T) {
	c := harness.New(t, small, fakeaws.Options{})
	c.AWS.Setenv(t)
	ctx, cluster := t.Context(), deploy.Cluster{Config: c.Path("cluster.yaml")}
	plan, err := cluster.Plan(ctx)
	c.Check(err)
	equal(t, "the first stack's impact", plan.Changes[0].Impact, "create")
	c.WroteNothing()
	c.Check(plan.Apply(ctx))
	c.Run("diff")

	c.Edit("name: web", "name: front")
	plan, err = cluster.Plan(ctx)
	c.Check(err)
	c.Try("diff").Exits(2).Says(plan.String())
	if err := plan.Apply(ctx); err == nil || !strings.Contains(err.Error(), "deletes the pool web") {
		t.Fatalf("deleting a pool unasked gave %v", err)
	}
	c.Check(plan.Apply(ctx, "web"))
	plan, err = cluster.Plan(ctx)
	c.Check(err)
	equal(t, "whether the plan is empty", plan.Empty(), true)

	text, err := cluster.Kubeconfig(ctx, time.Hour)
	c.Check(err)
	equal(t, "whether the kubeconfig has a key", strings.Contains(string(text), "client-key-data"), true)
	kept, err := cluster.Destroy(ctx)
	c.Check(err)
	equal(t, "whether the key is kept", slices.ContainsFunc(kept, func(s string) bool { return strings.HasPrefix(s, "KMS key") }), true)
	equal(t, "the stacks left", len(c.AWS.Stacks()), 0)
}
