// Package inspect says how a running cluster is, and what is wrong with it. It
// only reads.
package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kubeaws/kube-aws/internal/aws/fleet"
	"github.com/kubeaws/kube-aws/internal/aws/pin"
	"github.com/kubeaws/kube-aws/internal/aws/store"
	"github.com/kubeaws/kube-aws/internal/deploy/etcd"
	"github.com/kubeaws/kube-aws/internal/deploy/state"
	"github.com/kubeaws/kube-aws/internal/model/cluster"
	"github.com/kubeaws/kube-aws/internal/model/pki"
	"github.com/kubeaws/kube-aws/internal/render/addons"
)

// Status is a cluster as AWS sees it.
type Status struct {
	Name    string `json:"name"`
	Account string `json:"account"`
	Region  string `json:"region"`
	Server  string `json:"server,omitempty"`
	// Kubernetes is the controllers' version.
	Kubernetes   string          `json:"kubernetesVersion,omitempty"`
	Stacks       []StackStatus   `json:"stacks"`
	Nodes        []fleet.Node    `json:"nodes"`
	Addons       []addons.Result `json:"addons"`
	LastSnapshot *etcd.Snapshot  `json:"lastSnapshot"`
	// Etcd is nil until a member has reported.
	Etcd *etcd.Health `json:"etcd"`
	// CertificatesExpire is when the first of those on the nodes does.
	CertificatesExpire time.Time `json:"certificatesExpire,omitzero"`
	// Rotation is nil unless one is under way.
	Rotation *pki.Rotation `json:"rotation"`
	// Stopped is nil for a cluster that runs.
	Stopped *state.Stop `json:"stopped"`
	// Overrides are the --set values that were deployed.
	Overrides []string      `json:"overrides"`
	LockedBy  *store.Holder `json:"lockedBy"`
	Warnings  []string      `json:"warnings"`

	expiresWithCA bool
}

// StackStatus is one stack. All but its first four fields are about its nodes.
type StackStatus struct {
	Name    string    `json:"name"`
	Stack   string    `json:"stack"`
	Status  string    `json:"status"`
	Changed time.Time `json:"changed"`
	// Version is that of etcd, or of Kubernetes.
	Version      string `json:"version,omitempty"`
	Nodes        int    `json:"nodes"`
	DesiredNodes int    `json:"desiredNodes"`
	Image        string `json:"image,omitempty"`
	ImageAgeDays *int   `json:"imageAgeDays,omitempty"`
}

// Look returns the cluster's status. It needs no secret.
func Look(ctx context.Context, client *state.Client) (*Status, error) {
	dep, err := client.Deployed(ctx)
	if err != nil {
		return nil, err
	}
	groups, err := client.Fleet.Groups(ctx, dep.Ordered()...)
	if err != nil {
		return nil, err
	}
	status := &Status{
		Name: client.Cluster.Name, Account: client.Session.Account, Region: client.Cluster.Region, Server: state.Server(dep.Live(cluster.LayerNetwork)),
		Kubernetes: dep.Live(cluster.LayerControlPlane).Version(), Addons: []addons.Result{}, Overrides: []string{}, Warnings: []string{},
		Stopped: dep.Stopped,
	}
	for _, s := range dep.Stacks() {
		status.addStack(s, groups)
	}
	if status.Nodes, err = client.Fleet.Describe(ctx, groups); err != nil {
		return nil, err
	}
	problems, err := client.Fleet.Problems(ctx, groups)
	if err != nil {
		return nil, err
	}
	status.warn(problems...)
	status.warn(status.expiryWarning())
	if dep.Bucket == nil {
		return status, nil
	}
	if dep.Stopped != nil {
		if len(status.Nodes) > 0 {
			status.warn("the cluster is marked as stopped, but has nodes; if no command is running, run `kube-aws stop` or `kube-aws start` again")
		}
		// What the nodes last reported no longer holds.
		err := addStored(ctx, client, dep.Bucket, status)
		status.Addons = []addons.Result{}
		return status, err
	}
	if status.Etcd, err = etcd.LastHealth(ctx, dep.Bucket, dep.Live(cluster.LayerEtcd)); err != nil {
		return nil, err
	}
	if status.Etcd != nil {
		status.warn(status.Etcd.Warnings(time.Now())...)
	}
	return status, addStored(ctx, client, dep.Bucket, status)
}

func (status *Status) addStack(s *state.Stack, groups []fleet.Group) {
	line := StackStatus{Name: s.Layer, Stack: s.Name, Status: string(s.Status), Changed: s.Changed, Version: s.Version()}
	for _, g := range groups {
		if g.Layer == s.Layer {
			line.DesiredNodes += g.Desired
			line.Nodes += len(g.Serving())
		}
	}
	if s.Failed() {
		status.warn(fmt.Sprintf("the last change to %s failed; `kube-aws diagnose` says why", s.Layer))
	}
	if s.Edited {
		status.warn(fmt.Sprintf("the stack %s was changed outside kube-aws; `kube-aws diff` shows how", s.Name))
	}
	if r := s.Record; r != nil {
		if r.Replacing {
			status.warn("an update has replaced only some of etcd's members; if it has stopped, run `kube-aws update`")
		}
		status.Overrides = appendNew(status.Overrides, r.Overrides...)
		if !r.Expires.IsZero() && (status.CertificatesExpire.IsZero() || r.Expires.Before(status.CertificatesExpire)) {
			status.CertificatesExpire, status.expiresWithCA = r.Expires, r.ExpiresWithCA
		}
		if g := r.Part.Group; g != nil {
			line.Image = g.Image.ID
			if age, known := pin.Age(g.Image, time.Now()); known {
				line.ImageAgeDays = new(int(age.Hours() / 24))
			}
			status.warn(pin.AgeWarning(g.Image, time.Now()))
		}
	}
	status.Stacks = append(status.Stacks, line)
}

func addStored(ctx context.Context, client *state.Client, b *store.Bucket, status *Status) (err error) {
	if status.LockedBy, err = b.LeaseHolder(ctx); err != nil {
		return err
	}
	trust, err := state.ReadTrust(ctx, b)
	if err != nil {
		return err
	}
	if trust.Rotation.Active() {
		status.Rotation = &trust.Rotation
		status.warn(trust.Rotation.Unfinished())
	}
	snapshots, err := etcd.InBucket(ctx, b)
	if err != nil {
		return err
	}
	if len(snapshots) > 0 {
		status.LastSnapshot = &snapshots[len(snapshots)-1]
	}
	failure, err := b.Get(ctx, b.SnapshotFailure())
	if err != nil {
		return err
	}
	// Scheduled names sort by time, so a later success shows as a later name.
	name, why, _ := strings.Cut(client.Reader(b).Clean(string(failure)), "\n")
	if strings.HasPrefix(name, etcd.ScheduledPrefix) && !slices.ContainsFunc(snapshots, func(s etcd.Snapshot) bool {
		return strings.HasPrefix(s.Name, etcd.ScheduledPrefix) && s.Name >= name
	}) {
		status.warn(fmt.Sprintf("the snapshot %s failed: %s", name, why))
	}
	published, err := state.ReadPublished(ctx, b)
	if err != nil {
		return err
	}
	report, err := client.AddonReport(ctx, b)
	if report != nil {
		status.Addons = append(status.Addons, report.Results...)
		if report.Archive != published.Addons {
			status.warn("no controller has applied the latest add-ons yet; the results are for the previous ones")
		}
	}
	return err
}

func (status *Status) expiryWarning() string {
	expires := status.CertificatesExpire
	if expires.IsZero() || time.Until(expires) > pki.WarnAhead {
		return ""
	}
	verb := "expires"
	if time.Until(expires) < 0 {
		verb = "expired"
	}
	if status.expiresWithCA {
		return fmt.Sprintf("a CA %s on %s; %s", verb, expires.Format(time.DateOnly), pki.CAExpiryFix)
	}
	return fmt.Sprintf("a certificate %s on %s; run `kube-aws rotate certificates`", verb, expires.Format(time.DateOnly))
}

func (status *Status) warn(warnings ...string) {
	status.Warnings = appendNew(status.Warnings, warnings...)
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
