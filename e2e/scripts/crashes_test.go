//go:build e2e

package scripts

import (
	"strings"
	"testing"
)

func TestACrashingPodIsQuotedFromARunThatEnded(t *testing.T) {
	// Each argument is a run's number and its log's only line.
	const machine = `broken_unit() { true; }
find() { command find pods "${@:2}"; }
folder=pods/kube-system_kube-apiserver-i-1_uid/kube-apiserver
mkdir -p $folder
for run; do echo "time stderr F ${run#* }" >"$folder/${run%% *}.log"; done
breakage || echo "nothing is broken"`
	const crashing = "pod kube-apiserver-i-1 keeps crashing\n"
	for name, tc := range map[string]struct {
		runs []string
		want string
	}{
		"it has just restarted":  {[]string{"2 bad flag", "3 starting"}, crashing + "bad flag"},
		"it has crashed again":   {[]string{"3 bad flag"}, crashing + "bad flag"},
		"after many restarts":    {[]string{"9 bad flag", "10 starting"}, crashing + "bad flag"},
		"it may yet start":       {[]string{"1 bad flag", "2 starting"}, "nothing is broken"},
		"its last run was quiet": {[]string{"2 ", "3 starting"}, crashing + "starting"},
	} {
		if got := call(t, "signal.sh", machine, tc.runs...); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestAFailedUnitIsQuotedFromARunThatEnded(t *testing.T) {
	const machine = `journal=$1 STUCK_UNIT=$2
echo a.service >stuck
broken_unit() { echo a.service; }
unit_lines() { tail -n "$2" <<<"$journal"; }
breakage`
	const failed = "a.service: Failed with result 'exit-code'.\n"
	chatter := strings.Repeat("starting\n", 30)
	restarted := "old cause\n" + failed + "a.service: Scheduled restart job, restart counter is at 3.\n" + chatter
	for name, tc := range map[string]struct{ journal, stuckFile, ending string }{
		"it has just restarted":      {restarted + "still starting", "none", "old cause\n" + failed},
		"it has failed again":        {restarted + "new cause\n" + failed, "none", "new cause\n" + failed},
		"its output was logged late": {restarted + failed + "new cause", "none", failed + "new cause"},
		"it is stuck":                {restarted + "cannot fetch", "stuck", "cannot fetch"},
	} {
		got := call(t, "signal.sh", machine, tc.journal, tc.stuckFile)
		if !strings.HasPrefix(got, "unit a.service failed\n") || !strings.HasSuffix(got, strings.TrimSpace(tc.ending)) {
			t.Errorf("%s: got %q, which should end in %q", name, got, tc.ending)
		}
	}
}
