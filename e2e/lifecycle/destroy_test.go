package lifecycle

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubeaws/kube-aws/e2e/internal/fakeaws"
	"github.com/kubeaws/kube-aws/e2e/internal/harness"
)

// expose makes what the cloud controller does for a Service of type LoadBalancer.
func expose(c *harness.Cluster, name, kind string, tags fakeaws.Tags) []string {
	worker, _ := c.AWS.Instance(c.Nodes("pool-web")[0])
	group := c.AWS.AddSecurityGroup(fakeaws.SecurityGroup{VPCID: worker.VPCID, Name: "k8s-elb-" + name, Tags: tags})
	c.Check(c.AWS.AddIngress(worker.SecurityGroupIDs[0], fakeaws.Rule{Protocol: "-1", FromPort: -1, ToPort: -1, GroupID: group.ID}))
	balancer := fakeaws.LoadBalancer{Name: name, Type: kind, SubnetIDs: []string{worker.SubnetID}, SecurityGroupIDs: []string{group.ID}, Tags: tags}
	ids := []string{group.ID}
	if kind != "classic" {
		targets := c.AWS.AddTargetGroup(fakeaws.TargetGroup{Name: name, VPCID: worker.VPCID, Port: 30080, Tags: tags})
		balancer.Listeners, ids = []fakeaws.Listener{{Protocol: "TCP", Port: 80, TargetGroupARN: targets.ARN}}, append(ids, targets.ARN)
	}
	_, err := c.AWS.AddLoadBalancer(balancer)
	c.Check(err)
	return append(ids, name)
}

func exists(aws *fakeaws.AWS, id string) bool {
	return slices.ContainsFunc(aws.Inventory(), func(item fakeaws.Item) bool { return strings.Contains(item.ID, id) })
}

// The account gives one item to a page, so that every listing must be read to its end.
func TestDestroyRemovesWhatTheClusterMadeAndNothingElse(t *testing.T) {
	t.Parallel()
	c := harness.New(t, guest+strings.TrimPrefix(small, header), fakeaws.Options{PageSize: 1})
	seedGuest(c.AWS)
	c.Up()
	owned := fakeaws.Tags{"kubernetes.io/cluster/demo": "owned", "kubernetes.io/service-name": "shop/cart"}
	made := slices.Concat(expose(c, "old-style", "classic", owned), expose(c, "new-style", "network", owned),
		expose(c, "by-controller", "application", fakeaws.Tags{"elbv2.k8s.aws/cluster": "demo"}))
	others := slices.Concat(expose(c, "neighbours", "classic", fakeaws.Tags{"kubernetes.io/cluster/demo2": "owned"}),
		expose(c, "only-shared", "network", fakeaws.Tags{"kubernetes.io/cluster/demo": "shared"}))
	volume := c.AWS.AddVolume(fakeaws.Volume{Zone: "us-west-2a", SizeGiB: 5, Tags: owned})

	c.Run("destroy", "--dry-run").Says(made...).Says("stack demo-etcd", volume.ID).Omits(others...).Omits("NodeApi")
	c.WroteNothing()
	c.Run("destroy", "--force", "--purge").Says("volume " + volume.ID)
	for _, id := range made {
		equal(t, "whether "+id+" is left", exists(c.AWS, id), false)
	}
	for _, id := range append(others, volume.ID) {
		equal(t, "whether "+id+" is left", exists(c.AWS, id), true)
	}
	for _, item := range c.AWS.Inventory() {
		if !item.Seeded {
			t.Errorf("a purge left %s %s", item.Type, item.ID)
		}
	}
}

func TestDestroyDoesNotWaitForDrains(t *testing.T) {
	c := start(t, small)
	c.Behave(harness.Behaviour{Boot: func(n *fakeaws.Node) bool {
		_ = n.Signal(true)
		<-n.Gone()
		return false
	}})
	c.Up().Run("destroy", "--yes")
	equal(t, "the instances left", len(c.AWS.Instances()), 0)
}

func TestTerminationProtectionStopsDestroy(t *testing.T) {
	c := start(t, small).Up()
	c.Append("cloudformation: {terminationProtection: true}")
	c.Run("update", "--yes")
	c.Configure(small)
	c.AWS.ClearCalls()
	c.Fail("destroy", "--yes").Says("termination protection")
	c.WroteNothing()
	c.Run("update", "--yes")
	c.Run("destroy", "--yes")
}

func TestADestroyThatFailsGoesOn(t *testing.T) {
	c := start(t, small).Up()
	expose(c, "by-hand", "classic", nil)
	mend := c.AWS.FailResource(fakeaws.ResourceFault{Stack: "demo-etcd", Type: "AWS::EC2::Volume", Op: fakeaws.Delete, Reason: "the volume is busy"})
	c.Fail("destroy", "--yes").Says("the volume is busy", "DELETE_FAILED")
	mend()
	c.Fail("destroy", "--yes").Says("network: ", "Remove what is named above")
	equal(t, "whether the user's load balancer is left", exists(c.AWS, "by-hand"), true)
}

func TestANewClusterKeepsAnOldOnesCredentials(t *testing.T) {
	c := start(t, small+"s3URI: s3://shared-assets\n")
	c.AWS.AddBucket(fakeaws.Bucket{Name: "shared-assets"})
	c.Up().Run("destroy", "--yes")
	kept, _ := c.AWS.Object(c.Bucket(), c.Storage.State()+"credentials")

	c.Remove("credentials")
	c.Run("up").Says("An earlier cluster's credentials are kept as")
	if !slices.ContainsFunc(c.AWS.Objects(c.Bucket(), c.Storage.State()), func(o fakeaws.Object) bool { return slices.Equal(o.Body, kept.Body) }) {
		t.Error("the credentials that open the old snapshots are gone")
	}
}
