// Package drift finds what was changed in a cluster's resources outside
// kube-aws, and puts it back.
package drift

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/kubeaws/kube-aws/internal/deploy/parallel"
	"github.com/kubeaws/kube-aws/internal/deploy/state"
	"github.com/kubeaws/kube-aws/internal/model/cluster"
	"github.com/kubeaws/kube-aws/internal/render/cfn"
)

// Kind is what was done.
type Kind string

// The kinds of drift.
const (
	Added   Kind = "added"
	Changed Kind = "changed"
	Deleted Kind = "deleted"
)

const (
	stackType = "AWS::CloudFormation::Stack"
	groupType = "AWS::AutoScaling::AutoScalingGroup"
)

// Drift is one difference between a stack's template and AWS.
type Drift struct {
	Stack    string `json:"stack"`
	Resource string `json:"resource"`
	Type     string `json:"type"`
	Kind     Kind   `json:"kind"`
	// Property is empty if the whole resource is meant.
	Property string `json:"property,omitempty"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`

	// rule is set for a security group's rule.
	rule *rule
}

func (d Drift) String() string {
	switch {
	case d.Type == stackType:
		return d.Stack + ": the stack's template, parameters or tags were changed; `kube-aws diff` shows how"
	case d.rule != nil:
		return fmt.Sprintf("%s: %s: a rule was %s: %s%s", d.Stack, d.Resource, d.Kind, d.Expected, d.Actual)
	case d.Property == "":
		return fmt.Sprintf("%s: %s (%s) was deleted", d.Stack, d.Resource, d.Type)
	}
	return fmt.Sprintf("%s: %s: %s should be %s, and is %s", d.Stack, d.Resource, d.Property, d.Expected, d.Actual)
}

// Report is all the drift of a cluster, bottom up.
type Report struct {
	Drifts []Drift `json:"drift"`
	// Incomplete says what could not be compared.
	Incomplete []string `json:"incomplete"`

	client *state.Client
	dep    *state.Deployment
}

// Find compares every stack with AWS. It changes no resource.
func Find(ctx context.Context, client *state.Client) (*Report, error) {
	dep, err := client.Deployed(ctx)
	if err != nil {
		return nil, err
	}
	r := &Report{Drifts: []Drift{}, Incomplete: []string{}, client: client, dep: dep}
	var mu sync.Mutex
	err = parallel.InBatches(dep.Stacks(), func(s *state.Stack) error {
		drifts, incomplete, err := r.ofStack(ctx, s)
		mu.Lock()
		defer mu.Unlock()
		if r.Drifts = append(r.Drifts, drifts...); incomplete != "" {
			r.Incomplete = append(r.Incomplete, s.Layer+": "+incomplete)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if network := dep.Live(cluster.LayerNetwork); network != nil && !network.Busy() {
		rules, err := r.ofRules(ctx)
		if err != nil {
			return nil, err
		}
		r.Drifts = append(r.Drifts, rules...)
	}
	slices.Sort(r.Incomplete)
	slices.SortFunc(r.Drifts, func(a, b Drift) int {
		return cmp.Or(cmp.Compare(state.Rank(a.Stack), state.Rank(b.Stack)), cmp.Compare(a.String(), b.String()))
	})
	return r, nil
}

func (r *Report) ofStack(ctx context.Context, s *state.Stack) (drifts []Drift, incomplete string, _ error) {
	if s.Dead() || s.Busy() {
		return nil, "it cannot be compared while it is " + string(s.Status), nil
	}
	if s.Edited {
		drifts = append(drifts, Drift{Stack: s.Layer, Resource: s.Name, Type: stackType, Kind: Changed})
	}
	found, err := r.client.Stacks.DetectDrift(ctx, s.State)
	// A value in a resource of the user's may be a secret.
	clean := func(text *string) string { return r.client.Reader(r.dep.Bucket).Clean(aws.ToString(text)) }
	for _, resource := range found.Drifts {
		d := Drift{Stack: s.Layer, Resource: aws.ToString(resource.LogicalResourceId), Type: aws.ToString(resource.ResourceType), Kind: Deleted}
		if d.Type == ruleType && s.Layer == cluster.LayerNetwork && isOwnRule(d.Resource) {
			continue
		}
		if resource.StackResourceDriftStatus == types.StackResourceDriftStatusDeleted {
			drifts = append(drifts, d)
		}
		for _, difference := range resource.PropertyDifferences {
			d.Kind, d.Property = Changed, strings.TrimPrefix(aws.ToString(difference.PropertyPath), "/")
			d.Expected, d.Actual = clean(difference.ExpectedValue), clean(difference.ActualValue)
			if !r.rightly(d, difference.DifferenceType) {
				drifts = append(drifts, d)
			}
		}
	}
	return drifts, found.Incomplete, err
}

// rightly knows the changes that are no drift. An autoscaler's never show, since a range's template states no size.
func (r *Report) rightly(d Drift, how types.DifferenceType) bool {
	section, _, _ := strings.Cut(d.Property, "/")
	switch section {
	case "Tags":
		// Kubernetes' controllers, AWS's services and companies' tools all add their own.
		return how == types.DifferenceTypeAdd
	case "MinSize", "MaxSize", "DesiredCapacity":
		return r.dep.Stopped != nil && d.Type == groupType && cfn.IsOwnGroup(d.Resource)
	}
	return false
}
