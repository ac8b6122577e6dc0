// Package nodes works on a running cluster's instances without changing its
// stacks: it lists them, replaces them, and stops and starts them all.
package nodes

import (
	"context"
	"slices"
	"strings"

	"github.com/kubeaws/kube-aws/internal/aws/fleet"
	"github.com/kubeaws/kube-aws/internal/deploy/etcd"
	"github.com/kubeaws/kube-aws/internal/deploy/state"
	"github.com/kubeaws/kube-aws/internal/model/cluster"
	"github.com/kubeaws/kube-aws/internal/render/cfn"
)

// Health is the worst that is known of a node.
type Health string

// The kinds of health.
const (
	Healthy  Health = "healthy"
	Starting Health = "starting"
	Leaving  Health = "leaving"
	// Impaired is Auto Scaling's finding, and NotReady is Kubernetes'.
	Impaired Health = "impaired"
	NotReady Health = "not-ready"
	APIDown  Health = "api-down"
	EtcdDown Health = "etcd-down"
)

// Entry is one instance.
type Entry struct {
	fleet.Node
	// Group is etcd, controller or a pool's name.
	Group string `json:"group"`
	// Member is set for etcd.
	Member string `json:"member,omitempty"`
	Health Health `json:"health"`
	// Current says that the node has the config that was last deployed.
	Current bool `json:"current"`
}

// List returns every instance, bottom up. It only reads.
func List(ctx context.Context, client *state.Client) ([]Entry, error) {
	dep, err := client.Deployed(ctx)
	if err != nil {
		return nil, err
	}
	if dep.Stopped != nil {
		client.Progress.Notef("The cluster is stopped.")
	}
	groups, err := client.Fleet.Groups(ctx, dep.Ordered()...)
	if err != nil {
		return nil, err
	}
	described, err := client.Fleet.Describe(ctx, groups)
	if err != nil {
		return nil, err
	}
	ailing, err := ailments(ctx, client, dep, groups)
	if err != nil {
		return nil, err
	}
	entries := []Entry{}
	for _, g := range groups {
		for _, n := range described[len(entries):][:len(g.Nodes)] {
			entries = append(entries, Entry{n, groupName(g.Layer), memberOf(dep, g), healthOf(n, ailing), !n.Outdated})
		}
	}
	return entries, nil
}

func groupName(layer string) string {
	return strings.TrimPrefix(fleet.GroupOf(layer), cluster.PoolPrefix)
}

// memberOf is empty for any group but an etcd member's.
func memberOf(dep *state.Deployment, g fleet.Group) string {
	for i := 0; dep.Output(cluster.LayerEtcd, cfn.OutMemberGroup(i)) != ""; i++ {
		if dep.Output(cluster.LayerEtcd, cfn.OutMemberGroup(i)) == g.Name {
			return cluster.Member{Index: i}.Name()
		}
	}
	return ""
}

func healthOf(n fleet.Node, ailing map[string]Health) Health {
	switch {
	case strings.HasPrefix(n.State, "Terminat"):
		return Leaving
	case strings.HasPrefix(n.State, "Pending"):
		return Starting
	case !n.Healthy:
		return Impaired
	case ailing[n.ID] != "":
		return ailing[n.ID]
	}
	return Healthy
}

// ailments gathers, by instance id, what Kubernetes, the load balancers and etcd last found.
func ailments(ctx context.Context, client *state.Client, dep *state.Deployment, groups []fleet.Group) (map[string]Health, error) {
	ailing := map[string]Health{}
	if len(groups) == 0 {
		return ailing, nil
	}
	note := func(health Health, ids []string) {
		for _, id := range ids {
			ailing[id] = health
		}
	}
	unready, err := dep.Bucket.Get(ctx, dep.Bucket.UnreadyNodes())
	if err != nil {
		return nil, err
	}
	note(NotReady, strings.Fields(string(unready)))
	members, err := etcd.LastHealth(ctx, dep.Bucket, dep.Live(cluster.LayerEtcd))
	if err != nil {
		return nil, err
	}
	for _, g := range groups {
		if s := dep.Live(g.Layer); reportsReadiness(s) && !s.Busy() {
			unbooted, err := notBooted(ctx, client, dep, g)
			if err != nil {
				return nil, err
			}
			note(Starting, unbooted)
		}
		if members != nil && slices.Contains(members.Down(), memberOf(dep, g)) {
			note(EtcdDown, fleet.IDs(g.Nodes))
		}
		if g.Layer == cluster.LayerControlPlane {
			failing, err := client.Fleet.FailingServers(ctx, g)
			if err != nil {
				return nil, err
			}
			note(APIDown, failing)
		}
	}
	return ailing, nil
}
