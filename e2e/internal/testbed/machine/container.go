//go:build linux

package machine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/kubeaws/kube-aws/e2e/internal/testbed/sandbox"
)

const (
	// nspawn exits with this status when its container reboots.
	rebootStatus = 133
	// systemd powers off on SIGRTMIN+4.
	powerOffSignal = syscall.Signal(38)
)

// container runs a machine under systemd-nspawn, on the host's kernel.
type container struct {
	*Machine
	cgroup atomic.Pointer[sandbox.Cgroup]
}

// adapt masks the units that would touch the host, or wait for hardware that is not there.
func (c *container) adapt() error {
	return errors.Join(
		c.copyFiles("container"),
		os.MkdirAll(c.Path("/usr/lib/modules"), 0o755),
		c.writeFile("/usr/lib/systemd/resolved.conf.d/resolver.conf", "[Resolve]\nDNS="+c.Resolver+"\n"),
		c.mask("systemd-networkd.service", "systemd-networkd.socket", "systemd-networkd-wait-online.service",
			"systemd-udevd.service", "systemd-udevd-control.socket", "systemd-udevd-kernel.socket",
			"systemd-udev-trigger.service", "console-getty.service"),
	)
}

func (c *container) run(netns string) (rebooted bool, err error) {
	parent, err := sandbox.OwnCgroup()
	if err != nil {
		return false, err
	}
	cgroup, err := parent.Child(c.Name)
	defer func() { err = errors.Join(err, cgroup.Remove()) }()
	if err != nil {
		return false, err
	}
	c.cgroup.Store(&cgroup)

	cmd := c.command(cgroup, netns)
	if started, err := c.launch(cmd); !started {
		return false, err
	}
	if err = c.wait(cmd); cmd.ProcessState.ExitCode() == rebootStatus {
		return true, nil
	}
	return false, err
}

// command joins the machine's cgroup and makes that the root of all the
// hierarchies that the machine sees.
func (c *container) command(cgroup sandbox.Cgroup, netns string) *exec.Cmd {
	join, remount := "", "mount -t tmpfs -o mode=0755 tmpfs /sys/fs/cgroup\n"
	for _, h := range cgroup {
		join += fmt.Sprintf("echo $$ >%q\n", h.Dir+"/cgroup.procs")
		remount += fmt.Sprintf("mount --mkdir %s /sys/fs/cgroup/%s\n", strings.Join(h.Mount(), " "), h.Name())
	}
	cmd := exec.Command("bash", "-ec", join+`exec "$@"`, "-",
		"unshare", "--mount", "--cgroup", "bash", "-ec", remount+`exec "$@"`, "-",
		"systemd-nspawn", "--quiet", "--boot", "--directory", c.Path("/"), "--machine", c.Name, "--hostname", c.Hostname,
		"--register=no", "--keep-unit", "--console=read-only", "--resolv-conf=off", "--timezone=off", "--link-journal=no",
		"--network-namespace-path", netns, "--bind", c.Dir+"/disk:/dev/disk",
		"--capability=all", "--drop-capability=CAP_SYS_TIME,CAP_SYS_MODULE,CAP_SYS_RAWIO,CAP_SYSLOG")
	cmd.Env = []string{"PATH=" + searchPath, "TERM=dumb", "SYSTEMD_NSPAWN_API_VFS_WRITABLE=network", "SYSTEMD_SECCOMP=0"}
	return cmd
}

// InitPID returns the process id of a container's systemd.
func (m *Machine) InitPID() (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.process != nil {
		for _, child := range children(m.process) {
			if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", child)); string(name) == "systemd\n" {
				return child, nil
			}
		}
	}
	return 0, fmt.Errorf("%s is not running", m.Name)
}

func children(parent *os.Process) (pids []int) {
	list, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", parent.Pid))
	for field := range strings.FieldsSeq(string(list)) {
		if pid, err := strconv.Atoi(field); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

// exec keeps a shell outside the container to reap the script, for a container cannot
// end while it holds a zombie. nsenter would not do: it stops for good when its child
// is stopped, and systemd stops every process for a moment when it shuts down.
func (c *container) exec(ctx context.Context, script string) (string, error) {
	pid, err := c.InitPID()
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "nsenter", "--no-fork", "--target", strconv.Itoa(pid), "--all",
		"bash", "-c", `"$@"; exit`, "-", "bash", "-eo", "pipefail", "-c", script)
	cmd.Cancel = func() error {
		for _, child := range children(cmd.Process) {
			_ = syscall.Kill(child, syscall.SIGKILL)
		}
		return nil
	}
	cmd.Env = append([]string{"PATH=" + searchPath, "HOME=/root"}, c.Environment...)
	cmd.WaitDelay = time.Second
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func (c *container) shutDown() { c.signal(powerOffSignal) }

func (c *container) cutPower() { c.signal(syscall.SIGKILL) }

func (c *container) signal(signal syscall.Signal) {
	if pid, err := c.InitPID(); err == nil {
		_ = syscall.Kill(pid, signal)
	}
	if cgroup := c.cgroup.Load(); cgroup != nil {
		cgroup.Thaw()
	}
}
