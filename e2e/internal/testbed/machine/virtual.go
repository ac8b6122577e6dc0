//go:build linux

package machine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/kubeaws/kube-aws/e2e/internal/testbed/toolbox"
)

// Hardware is what a virtual machine has.
type Hardware struct {
	MAC string
	// Disks are NVMe disks. The first holds the root.
	Disks []Disk
	// Tap makes a tap device in the namespace that Plug made, with DHCP behind it until stop is called.
	Tap func() (device string, stop func(), err error)
}

// virtual runs a machine under QEMU's software emulation, which needs no KVM.
type virtual struct {
	*Machine
	running atomic.Pointer[channels]
}

// channels lead to one run of QEMU.
type channels struct {
	// monitor speaks the QEMU Machine Protocol.
	monitor *os.File
	agent   *agent
}

func (v *virtual) adapt() error {
	return errors.Join(
		v.copyFiles("virtual"),
		toolbox.Run("cp", "-a", toolbox.Path("qemu/usr"), v.Path("/")),
		// The rest only saves time. Public CAs are of no use here, and every curl would parse them all.
		os.RemoveAll(v.Path("/etc/ssl/certs")),
		v.writeFile("/etc/ssl/certs/ca-certificates.crt", ""),
		v.writeFile("/etc/ca-certificates.conf", ""),
		v.mask("ldconfig.service", "systemd-journal-catalog-update.service", "getty-static.service", "getty@.service"),
	)
}

func (v *virtual) run(netns string) (rebooted bool, err error) {
	if v.Boots() == 0 {
		if err := v.makeDisks(); err != nil {
			return false, err
		}
	}
	tap, stopDHCP, err := v.Hardware.Tap()
	if err != nil {
		return false, err
	}
	defer stopDHCP()

	cmd := v.command(netns, tap)
	monitor, err := connect(cmd)
	if err != nil {
		return false, err
	}
	defer monitor.Close()
	port, err := connect(cmd)
	if err != nil {
		return false, err
	}
	defer port.Close()
	started, err := v.launch(cmd)
	for _, theirs := range cmd.ExtraFiles {
		theirs.Close()
	}
	if !started {
		return false, err
	}

	fmt.Fprintln(monitor, `{"execute": "qmp_capabilities"}`)
	v.running.Store(&channels{monitor, newAgent(port)})
	rebooted = endsInReset(monitor)
	if err := v.wait(cmd); err != nil {
		return false, fmt.Errorf("QEMU: %w; its words are in console.log", err)
	}
	return rebooted, v.copyOutLogs()
}

// connect gives cmd its next descriptor, from 3 up, and returns the other end.
func connect(cmd *exec.Cmd) (*os.File, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	cmd.ExtraFiles = append(cmd.ExtraFiles, os.NewFile(uintptr(ends[0]), "qemu"))
	return os.NewFile(uintptr(ends[1]), "qemu"), nil
}

func (v *virtual) command(netns, tap string) *exec.Cmd {
	usr := "rw"
	if v.Flatcar {
		usr = "ro"
	}
	kernelArgs := []string{
		"root=PARTUUID=" + rootDiskID + "-01 rootwait rw init=/usr/lib/testbed/init.sh USR=" + usr,
		"console=ttyS0 loglevel=4 TERM=dumb net.ifnames=0 systemd.getty_auto=no systemd.debug_shell=ttyS1",
		// A busy host stalls the processor, which the kernel must not take for broken hardware.
		"tsc=reliable no_timer_check nowatchdog mitigations=off",
		// QEMU translates a program's code again for each address that it is loaded at.
		"norandmaps",
	}
	args := []string{
		"--net=" + netns, "qemu-system-x86_64", "-nodefaults", "-display", "none", "-no-reboot",
		// Newer processors' vector and AES instructions are slower to emulate than the code that does without.
		"-accel", "tcg", "-cpu", "qemu64,+rdrand", "-smp", "1", "-m", "2G",
		"-kernel", toolbox.Path("qemu/vmlinuz"), "-append", strings.Join(kernelArgs, " "),
		"-serial", "stdio", "-serial", "unix:" + filepath.Join(v.Dir, "shell") + ",server=on,wait=off",
		"-chardev", "socket,id=monitor,fd=3", "-mon", "monitor,mode=control",
		"-chardev", "socket,id=agent,fd=4", "-device", "virtio-serial", "-device", "virtserialport,chardev=agent",
		"-netdev", "tap,id=vpc,script=no,downscript=no,ifname=" + tap, "-device", "virtio-net,netdev=vpc,romfile=,mac=" + v.Hardware.MAC,
	}
	return exec.Command("nsenter", append(args, v.diskArgs()...)...)
}

// endsInReset reads the monitor until QEMU exits, and reports whether the machine asked to reboot.
func endsInReset(monitor io.Reader) (reset bool) {
	for messages := json.NewDecoder(monitor); ; {
		var message struct {
			Event string
			Data  struct{ Reason string }
		}
		if messages.Decode(&message) != nil {
			return reset
		}
		if message.Event == "SHUTDOWN" {
			reset = message.Data.Reason == "guest-reset"
		}
	}
}

func (v *virtual) exec(ctx context.Context, script string) (string, error) {
	running := v.running.Load()
	if running == nil {
		return "", errNotRunning
	}
	return running.agent.run(ctx, script)
}

// shutDown presses the power button, as EC2 does.
func (v *virtual) shutDown() {
	if running := v.running.Load(); running != nil {
		fmt.Fprintln(running.monitor, `{"execute": "system_powerdown"}`)
	}
}

// cutPower loses what the machine has not written to its disks, but for its logs.
func (v *virtual) cutPower() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_, _ = v.exec(ctx, "journalctl --sync; find /var/log -name '*.log' -exec sync {} +")
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.process != nil {
		_ = v.process.Kill()
	}
}
