//go:build linux

// Command bench measures whole runs of `kube-aws render`, beside the first
// kube-aws's `apply --export` if its binary is given.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

func main() {
	own := flag.String("binary", "bin/kube-aws", "the kube-aws to measure")
	peer := flag.String("peer", "", "a binary of the first kube-aws")
	runs := flag.Int("runs", 11, "how many runs to take the median of")
	flag.Parse()
	log.SetFlags(0)
	if err := report(*own, *peer, max(*runs, 1)); err != nil {
		log.Fatal(err)
	}
}

// subject is a command in a folder that is ready for it.
type subject struct {
	dir     string
	env     []string
	command []string
	// output is removed before each run, so that every run writes it all.
	output string
}

type cost struct {
	wall, cpu time.Duration
	megabytes float64
}

func report(own, peer string, runs int) error {
	root, err := os.MkdirTemp("", "kube-aws-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	fmt.Println("| Pools | Program | Time | CPU | Peak memory |\n|---|---|---|---|---|")
	ours := map[int]cost{}
	var ratios []string
	for _, pools := range []int{1, 50, 500} {
		if ours[pools], err = row(root, own, pools, runs, "render", prepareOwn); err != nil {
			return err
		}
		// The peer nests its pools in one template, which cannot hold 500.
		if peer == "" || pools > 50 {
			continue
		}
		theirs, err := row(root, peer, pools, runs, "peer", preparePeer)
		if err != nil {
			return err
		}
		ratios = append(ratios, fmt.Sprintf("At %d, render is %.1f times as fast as the peer, in %.2f times its memory.",
			pools, theirs.wall.Seconds()/ours[pools].wall.Seconds(), ours[pools].megabytes/theirs.megabytes))
	}
	ratios = append(ratios, fmt.Sprintf("500 pools take %.1f times as long as 50.", ours[500].wall.Seconds()/ours[50].wall.Seconds()))
	fmt.Println("\n" + strings.Join(ratios, "\n"))
	return nil
}

func row(root, binary string, pools, runs int, name string, prepare func(dir, binary string, pools int) (subject, error)) (cost, error) {
	dir, dirErr := os.MkdirTemp(root, name)
	binary, pathErr := filepath.Abs(binary)
	if err := errors.Join(dirErr, pathErr); err != nil {
		return cost{}, err
	}
	s, err := prepare(dir, binary, pools)
	if err != nil {
		return cost{}, err
	}
	// The first run makes the credentials, and is not counted.
	costs := make([]cost, runs+1)
	for i := range costs {
		if err := os.RemoveAll(filepath.Join(dir, s.output)); err != nil {
			return cost{}, err
		}
		if costs[i], err = s.run(s.command...); err != nil {
			return cost{}, err
		}
	}
	median := cost{
		medianOf(costs[1:], func(c cost) time.Duration { return c.wall }),
		medianOf(costs[1:], func(c cost) time.Duration { return c.cpu }),
		medianOf(costs[1:], func(c cost) float64 { return c.megabytes }),
	}
	fmt.Printf("| %d | %s | %d ms | %d ms | %.1f MB |\n", pools, name, median.wall.Milliseconds(), median.cpu.Milliseconds(), median.megabytes)
	return median, nil
}

func medianOf[T cmp.Ordered](costs []cost, figure func(cost) T) T {
	sorted := slices.SortedFunc(slices.Values(costs), func(a, b cost) int { return cmp.Compare(figure(a), figure(b)) })
	return figure(sorted[len(sorted)/2])
}

func (s subject) run(command ...string) (cost, error) {
	process := exec.Command(command[0], command[1:]...) //nolint:noctx // Each run ends by itself.
	process.Dir = s.dir
	process.Env = append([]string{"HOME=" + s.dir, "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID=none", "AWS_SECRET_ACCESS_KEY=none"}, s.env...)
	start := time.Now()
	output, err := process.CombinedOutput()
	wall := time.Since(start)
	if err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
	}
	state := process.ProcessState
	kilobytes := state.SysUsage().(*syscall.Rusage).Maxrss
	return cost{wall, state.UserTime() + state.SystemTime(), float64(kilobytes) / 1024}, nil
}

// poolList gives each pool a label of its own, so that no two are the same, and
// an AMI, which the peer would otherwise look up.
func poolList(pools int) string {
	text := "worker:\n  nodePools:\n"
	for i := range pools {
		text += fmt.Sprintf("    - name: pool%d\n      count: 1\n      amiId: ami-0123456789abcdef0\n      nodeLabels:\n        example.com/team: team%[1]d\n", i)
	}
	return text
}

func prepareOwn(dir, binary string, pools int) (subject, error) {
	text := "apiVersion: kube-aws/v1\nclusterName: bench\nregion: us-west-2\npodCIDR: 10.64.0.0/12\n" + poolList(pools)
	s := subject{dir: dir, command: []string{binary, "render"}, output: "out"}
	return s, os.WriteFile(filepath.Join(dir, "cluster.yaml"), []byte(text), 0o600)
}
