//go:build e2e

package addons_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/kubeaws/kube-aws/internal/render/addons"
	"github.com/kubeaws/kube-aws/internal/testutil/testcluster"
	"github.com/kubeaws/kube-aws/pkg/config"
)

const serviceAccounts = `{apiVersion: v1, kind: List, items: [
  {apiVersion: v1, kind: ServiceAccount, metadata: {name: listed}},
  {apiVersion: v1, kind: ServiceAccount, metadata: {name: plain}},
  {apiVersion: v1, kind: ServiceAccount, metadata: {name: listed, namespace: kube-public}},
  {apiVersion: v1, kind: ServiceAccount, metadata: {name: annotated, annotations: {eks.amazonaws.com/role-arn: own, eks.amazonaws.com/audience: other}}}]}`

// summary prints each container's variables and mounts, and then each volume's audience.
const summary = `go-template={{define "c"}}{{.name}}:{{range .env}} {{.name}}={{.value}}{{end}}{{range .volumeMounts}} {{.name}}@{{.mountPath}}{{end}}; {{end}}
{{- range .spec.initContainers}}{{template "c" .}}{{end}}{{range .spec.containers}}{{template "c" .}}{{end}}
{{- range .spec.volumes}}{{.name}}{{with .projected}}{{range .sources}}={{.serviceAccountToken.audience}}{{end}}{{end}} {{end}}`

func TestPodsGetTheirRoles(t *testing.T) {
	api := startAPIServer(t)
	api.kubectl(t, serviceAccounts, "apply", "-f-")
	apply := func(arnOf addons.RoleARN) {
		c := testcluster.Resolve(t, "iam: {serviceAccounts: [{name: listed}]}")
		built, _ := addons.Build(c, "")
		built, err := addons.WithRoles(built, c, arnOf)
		must(t, err)
		manifest := built[slices.IndexFunc(built, func(a addons.Addon) bool { return a.Name == "pod-roles" })].Manifest
		api.kubectl(t, string(manifest), "apply", "--server-side", "--validate=strict", "--warnings-as-errors", "-f-")
	}
	expect := func(metadata, spec, want string) {
		t.Helper()
		pod := fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: a, %s}, spec: {%s}}", metadata, spec)
		eventually(t, func() error {
			got, err := api.run(pod, "kubectl", "create", "--dry-run=server", "-f-", "--output", summary)
			if got = strings.TrimSpace(got); got == want || err != nil && strings.Contains(err.Error()+got, want) {
				return nil
			}
			return fmt.Errorf("%s\nbecame %q, %w\nwant   %q", pod, got, err, want)
		})
	}
	const (
		bare    = "containers: [{name: a, image: a}]"
		folder  = "/var/run/secrets/eks.amazonaws.com/serviceaccount"
		role    = " AWS_ROLE_ARN=%s AWS_WEB_IDENTITY_TOKEN_FILE=" + folder + "/token AWS_STS_REGIONAL_ENDPOINTS=regional"
		region  = " AWS_REGION=us-west-2 AWS_DEFAULT_REGION=us-west-2"
		mounted = " aws-iam-token@" + folder + "; "
	)
	deployed := fmt.Sprintf(role, "deployed")

	apply(nil)
	expect("", "serviceAccountName: listed, "+bare, "is not known until")
	expect("", "serviceAccountName: plain, "+bare, "a:;")
	api.kubectl(t, "", "delete", "validatingadmissionpolicybinding", "pod-roles.kube-aws.io")

	apply(func(config.ServiceAccountRole) string { return "deployed" })
	expect("", "serviceAccountName: listed, "+bare, "a:"+deployed+region+mounted+"aws-iam-token=sts.amazonaws.com")
	expect("", "serviceAccountName: annotated, "+bare, "a:"+fmt.Sprintf(role, "own")+region+mounted+"aws-iam-token=other")
	expect("", "serviceAccountName: plain, "+bare, "a:;")
	expect("", bare, "a:;")
	expect("namespace: kube-public", "serviceAccountName: listed, "+bare, "a:;")
	expect("", "serviceAccountName: listed, containers: [{name: a, image: a, env: [{name: AWS_ROLE_ARN, value: mine}]}]", "a: AWS_ROLE_ARN=mine;")
	expect(`annotations: {eks.amazonaws.com/skip-containers: "x, b"}`,
		`serviceAccountName: listed, volumes: [{name: v, emptyDir: {}}], initContainers: [{name: i, image: a}], containers: [{name: b, image: a},
		{name: c, image: a, env: [{name: AWS_REGION, value: mine}], volumeMounts: [{name: v, mountPath: /v}]}]`,
		"i:"+deployed+region+mounted+"b:; c: AWS_REGION=mine"+deployed+" v@/v"+mounted+"v aws-iam-token=sts.amazonaws.com")
	expect("", "serviceAccountName: listed", "spec.containers: Required value")
}

// A step prunes what holds pods back, and then lets users' add-ons start. A pod
// that is created from then on must get the new role at its first try.
func TestRolesAreInForceBeforeAnythingIsPruned(t *testing.T) {
	api, work := startAPIServer(t), t.TempDir()
	api.kubectl(t, serviceAccounts, "apply", "-f-")
	c := testcluster.Resolve(t, "iam: {serviceAccounts: [{name: listed}]}")
	const script = `source ../../userdata/scripts/addon-step.sh
work=$1
log() { echo "$*" >&2; }
prune() { kube create --dry-run=server -f "$work/pod.yaml" -o 'jsonpath={.spec.containers[0].env[0].value}' >"$work/role"; }
mkdir -p "$work/results" && tar -xf "$work/archive.tar" -C "$work" && step pod-roles "$2" "$work"`
	for _, arn := range []string{"first", "second"} {
		built, _ := addons.Build(c, "")
		built, err := addons.WithRoles(built, c, func(config.ServiceAccountRole) string { return arn })
		must(t, err)
		writeFiles(t, work, map[string]string{
			"archive.tar": string(addons.Archive(built)),
			"pod.yaml":    "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {serviceAccountName: listed, containers: [{name: a, image: a}]}}",
		})
		step := exec.CommandContext(t.Context(), "bash", "-c", script, "step", work, arn)
		step.Env = api.env()
		output, err := step.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		if got := read(t, work, "role"); got != arn {
			t.Errorf("the pod's role is %q, want %q\n%s", got, arn, output)
		}
	}
}
