package state

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net"
	"strconv"
	"sync"

	"github.com/kubeaws/kube-aws/internal/aws/stack"
	"github.com/kubeaws/kube-aws/internal/aws/store"
	"github.com/kubeaws/kube-aws/internal/deploy/parallel"
	"github.com/kubeaws/kube-aws/internal/model/cluster"
	"github.com/kubeaws/kube-aws/internal/plan"
	"github.com/kubeaws/kube-aws/internal/render/cfn"
)

// Deployment is a survey with the template and the record of each live stack.
type Deployment struct {
	*Survey
	// Stopped is nil for a cluster that runs.
	Stopped *Stop
	stacks  map[string]*Stack
}

// Stack is a deployed stack with what is known of it. A dead one has only its State.
type Stack struct {
	*stack.State
	Template []byte
	// Address identifies the template, parameters and tags.
	Address string
	// Record is nil if none is stored.
	Record *Record
	// Edited says that someone changed the stack by hand, so that Record is
	// only the last one known.
	Edited bool
}

// ReadDeployment fetches the templates and records of a survey's stacks.
func (c *Client) ReadDeployment(ctx context.Context, survey *Survey) (*Deployment, error) {
	dep := &Deployment{Survey: survey, stacks: map[string]*Stack{}}
	var mu sync.Mutex
	err := parallel.InBatches(survey.Ordered(), func(found *stack.State) error {
		s, err := c.ReadStack(ctx, survey.Bucket, found)
		mu.Lock()
		defer mu.Unlock()
		dep.stacks[found.Layer] = s
		return err
	})
	if err == nil {
		dep.Stopped, err = ReadStop(ctx, survey.Bucket)
	}
	if err != nil {
		return nil, err
	}
	return dep, nil
}

// Deployed returns an existing cluster as it is now, without waiting for other commands.
func (c *Client) Deployed(ctx context.Context) (*Deployment, error) {
	survey, err := c.Existing(ctx)
	if err != nil {
		return nil, err
	}
	return c.ReadDeployment(ctx, survey)
}

// Whole waits for other commands, and returns a cluster that has its etcd and its controllers.
func (c *Client) Whole(ctx context.Context) (*Deployment, error) {
	survey, err := c.Settle(ctx)
	switch {
	case err != nil:
		return nil, err
	case len(survey.States) == 0:
		return nil, c.ErrAbsent()
	case !survey.Has(cluster.LayerEtcd) || !survey.Has(cluster.LayerControlPlane):
		return nil, errors.New("the cluster lacks its etcd or its controllers; `kube-aws status` shows its stacks")
	case survey.Bucket == nil:
		return nil, ErrMissing
	}
	return c.ReadDeployment(ctx, survey)
}

// Parts describes the live stacks, as far as their records do.
func (dep *Deployment) Parts() (parts []plan.Part) {
	for _, s := range dep.Stacks() {
		switch {
		case s.Record != nil:
			parts = append(parts, s.Record.Part)
		case !s.Dead():
			parts = append(parts, plan.Part{Layer: s.Layer, Template: s.Template})
		}
	}
	return parts
}

// ReadStack fetches one stack's template and, if there is a bucket, its record.
func (c *Client) ReadStack(ctx context.Context, b *store.Bucket, found *stack.State) (*Stack, error) {
	s := &Stack{State: found}
	if found.Dead() {
		return s, nil
	}
	template, err := c.Stacks.Template(ctx, found)
	if err != nil {
		return nil, err
	}
	s.Template = stack.Normalize(template)
	s.Address = addressOf(s.Template, s.Parameters, s.Tags)
	if b == nil {
		return s, nil
	}
	s.Record, s.Edited, err = readRecord(ctx, b, s.Layer, s.Address)
	return s, err
}

// Live returns a layer's stack, unless it is absent or dead.
func (dep *Deployment) Live(layer string) *Stack {
	if !dep.Has(layer) {
		return nil
	}
	return dep.stacks[layer]
}

// Stacks returns all stacks bottom up, the dead ones too.
func (dep *Deployment) Stacks() []*Stack {
	var stacks []*Stack
	for _, s := range dep.Ordered() {
		stacks = append(stacks, dep.stacks[s.Layer])
	}
	return stacks
}

// Put notes that a stack was created or changed.
func (dep *Deployment) Put(s *Stack) { dep.States[s.Layer], dep.stacks[s.Layer] = s.State, s }

// Drop notes that a layer's stack was deleted.
func (dep *Deployment) Drop(layer string) {
	delete(dep.States, layer)
	delete(dep.stacks, layer)
}

// Matches reports whether the stack needs no update to be as the spec says.
func (s *Stack) Matches(spec stack.Spec) bool {
	wanted := SpecAddress(spec)
	return s.Address == wanted || s.Record != nil && !s.Edited && s.Record.Wanted == wanted
}

// Recorded reports whether the stack's stored record is this one.
func (s *Stack) Recorded(r *Record) bool {
	return s.Record != nil && !s.Edited && bytes.Equal(MustJSON(s.Record), MustJSON(r))
}

// Version returns that of etcd or of Kubernetes on a stack's nodes, if it is known.
func (s *Stack) Version() string {
	if s == nil || s.Record == nil || s.Record.Part.Group == nil {
		return ""
	}
	return s.Record.Part.Group.Version
}

// Server returns the URL of the API, given the live network stack, or nothing.
func Server(network *Stack) string {
	if network == nil || network.Record == nil || network.Record.Endpoint == nil {
		return ""
	}
	e := network.Record.Endpoint
	address := network.Outputs[cfn.OutEndpointAddress(e.Name)]
	if address == "" {
		return ""
	}
	return "https://" + net.JoinHostPort(cmp.Or(e.DNSName, address), strconv.Itoa(e.Port))
}
