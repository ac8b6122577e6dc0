package change

import (
	"context"
	"errors"
	"sync"

	"github.com/kubeaws/kube-aws/internal/aws/pin"
	"github.com/kubeaws/kube-aws/internal/deploy/parallel"
	"github.com/kubeaws/kube-aws/internal/deploy/state"
	"github.com/kubeaws/kube-aws/internal/input/diag"
	"github.com/kubeaws/kube-aws/internal/render/addons"
	"github.com/kubeaws/kube-aws/internal/render/bundle"
	"github.com/kubeaws/kube-aws/pkg/config"
)

// fetchCharts downloads the charts that come from repositories, by their keys in the
// lock. The cluster has its own copy of those it runs, which only a recheck downloads.
func fetchCharts(ctx context.Context, client *state.Client, b *bundle.Bundle, published state.Published, recheck bool) (map[string][]byte, config.Findings) {
	web := pin.Web(client.Session, b.Cluster)
	var findings diag.List
	var mu sync.Mutex
	archives := map[string][]byte{}
	_ = parallel.InBatches(b.Addons, func(a addons.Addon) error { // Faults are findings.
		chart := a.Published()
		if chart == nil || !recheck && published.HasChart(chart.SHA256) {
			return nil
		}
		archive, err := pin.Chart(ctx, web, b.Cluster.Release, *chart)
		mu.Lock()
		defer mu.Unlock()
		switch fault, failed := errors.AsType[*pin.ChartError](err); {
		case failed && published.HasChart(chart.SHA256):
			findings.Warnf(a.At.Key(fault.Key), "%s; the cluster's own copy will be used", fault.Problem).WithFix("%s", fault.Fix)
		case failed:
			findings.Errorf(a.At.Key(fault.Key), "%s", fault.Problem).WithFix("%s", fault.Fix)
		case chart.SHA256 != "" && chart.SHA256 != addons.Digest(archive):
			findings.Errorf(a.At.Key("version"), "%s has changed since it was pinned: its checksum is now %s, and cluster.lock has %s",
				chart.Upstream(), addons.Digest(archive), chart.SHA256).
				WithFix("use another version or, if you trust the change, write the new checksum in cluster.lock")
		default:
			archives[chart.Upstream()] = archive
		}
		return nil
	})
	return archives, client.Project.File.Locate(findings).Sorted()
}
