package change

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/kubeaws/kube-aws/internal/aws/pin"
	"github.com/kubeaws/kube-aws/internal/catalog/release"
	"github.com/kubeaws/kube-aws/internal/deploy/parallel"
	"github.com/kubeaws/kube-aws/internal/deploy/state"
	"github.com/kubeaws/kube-aws/internal/model/lock"
	"github.com/kubeaws/kube-aws/internal/render/addons"
)

// compilePinned compiles a bundle in which nothing is left to look up.
func (c *Change) compilePinned(ctx context.Context, pins lock.Lock) error {
	pins, err := pinImages(ctx, c.client, pins)
	if err != nil {
		return err
	}
	if c.Bundle, c.Warnings, err = c.client.Project.Build(c.Secrets, pins); err != nil {
		return err
	}
	pins = c.Bundle.Lock.Clone()
	// A repository's fault must not stand in the way of a repair.
	recheck := !c.Request.SkipChecks && c.Request.Restore == "" && c.Request.Rotate == nil
	charts, findings := fetchCharts(ctx, c.client, c.Bundle, c.Published, recheck)
	if findings.HasErrors() {
		return findings
	}
	c.Charts = map[string][]byte{}
	for name, archive := range charts {
		sum := addons.Digest(archive)
		pins.Checksums[name], c.Charts[sum] = sum, archive
	}
	if err := pinFiles(ctx, c.client, c.Bundle.Unpinned(), pins); err != nil {
		return err
	}
	if err := pinDigests(ctx, c.client, c.Bundle.UnpinnedImages(), pins); err != nil {
		return err
	}
	if !maps.Equal(pins.Checksums, c.Bundle.Lock.Checksums) {
		c.Bundle, c.Warnings, err = c.client.Project.Build(c.Secrets, pins)
	}
	c.Warnings = append(c.Warnings, findings...)
	return err
}

func pinFiles(ctx context.Context, client *state.Client, files []release.File, pins lock.Lock) error {
	web := pin.Web(client.Session, client.Cluster)
	var mu sync.Mutex
	return parallel.InBatches(files, func(file release.File) error {
		sum, err := pin.Checksum(ctx, web, file)
		mu.Lock()
		defer mu.Unlock()
		pins.Checksums[file.Upstream] = sum
		return err
	})
}

// pinDigests only warns of an image that it cannot look up, since nodes may reach a registry that the operator cannot.
func pinDigests(ctx context.Context, client *state.Client, images []release.Image, pins lock.Lock) error {
	web := pin.Web(client.Session, client.Cluster)
	var mu sync.Mutex
	failures := map[string]error{}
	err := parallel.SideBySide(images, func(image release.Image) error {
		sum, err := pin.Digest(ctx, web, image)
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			failures[image.Name] = err
		} else {
			pins.Checksums[image.Name] = sum
		}
		return ctx.Err()
	})
	if len(failures) > 0 && err == nil {
		first := slices.Min(slices.Collect(maps.Keys(failures)))
		client.Progress.Warnf("images will be pulled by tag, since the digests of %d could not be looked up, such as %s: %v\n"+
			"If the registry is private, run `docker login`. The update that pins them may replace nodes.", len(failures), first, failures[first])
	}
	return err
}
