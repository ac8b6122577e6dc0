//go:build e2e && linux

package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/kubeaws/kube-aws/e2e/internal/fakeaws"
)

const markingIgnition = `{"ignition": {"version": "3.4.0"}, "systemd": {"units": [{"name": "mark.service", "enabled": true,
  "contents": "[Service]\nExecStart=touch /var/marked\n[Install]\nWantedBy=multi-user.target\n"}]}}`

func TestMachinesBehaveLikeInstances(t *testing.T) {
	Run(t, func(b *Bed) {
		network := b.AWS.AddVPC(fakeaws.VPC{CIDR: netip.MustParsePrefix("10.0.0.0/16")})
		subnet := b.AWS.AddSubnet(fakeaws.Subnet{VPCID: network.ID, CIDR: netip.MustParsePrefix("10.0.0.0/24")})
		launch := func(id, address, os, userData string) *Node {
			b.Check(b.compute.Launch(t.Context(), fakeaws.Instance{
				ID: id, SubnetID: subnet.ID, PrivateIP: netip.MustParseAddr(address), Image: fakeaws.Image{OS: os}, UserData: []byte(userData),
			}))
			return b.compute.byID(id)
		}
		flatcar := launch("i-flatcar", "10.0.0.10", "flatcar", markingIgnition)
		debian := launch("i-debian", "10.0.0.11", "debian", "#cloud-config\nruncmd: [touch /var/marked]\n")
		broken := launch("i-broken", "10.0.0.12", "flatcar", `{"ignition": {"version": "9.0.0"}}`)

		for _, node := range []*Node{flatcar, debian} {
			b.Eventually("userdata runs on "+node.ID, time.Minute, func() error {
				_, err := node.Try("test -e /var/marked && systemctl is-system-running")
				return err
			})
		}
		if console := broken.machine.Console(); broken.Boots() > 0 || !strings.Contains(console, "unsupported config version") {
			t.Errorf("a config that Ignition refuses: %d boots, console:\n%s", broken.Boots(), console)
		}
		for _, script := range []string{"touch /usr/bin/new", "command -v python3 perl apt-get aws", "test -w /proc/sys/vm/swappiness"} {
			if output, err := flatcar.Try(script); err == nil {
				t.Errorf("Flatcar allows %q: %s", script, output)
			}
		}
		checkRegistryPull(b, flatcar)
		checkVolumeOutlivesNode(b, flatcar, debian)
		checkCommandsDoNotHoldUpShutdown(b, debian)
	})
}

func checkRegistryPull(b *Bed, node *Node) {
	ca, _ := json.Marshal(b.mirrorCA)
	node.Sh(fmt.Sprintf(`printf -- %s >/etc/ssl/certs/mirror.pem; update-ca-certificates; ctr images pull --local %s`, ca, WorkloadImage))
	if got := node.Sh("ctr run --rm " + WorkloadImage + " once /workload cat /proc/self/comm 2>&1 | tail -n 1"); got != "workload" {
		b.t.Errorf("the pulled image ran as %q", got)
	}
}

func checkVolumeOutlivesNode(b *Bed, first, second *Node) {
	const mount = "mount /dev/disk/by-id/nvme-Amazon_Elastic_Block_Store_vol01 /mnt"
	b.Check(b.compute.AttachVolume(b.t.Context(), fakeaws.Volume{ID: "vol-01", InstanceID: first.ID}))
	first.Sh("mkfs.ext4 -q /dev/disk/by-id/nvme-*; " + mount + "; echo kept >/mnt/file; systemctl reboot")
	b.Eventually("the node reboots", time.Minute, func() error {
		if first.Boots() < 2 {
			return errors.New("it has booted once")
		}
		_, err := first.Try(mount + "; echo twice >>/mnt/file; sync")
		return err
	})
	if err := first.machine.Detach(b.t.Context(), b.compute.volumes["vol-01"]); err == nil {
		b.t.Errorf("a mounted volume was detached")
	}
	first.end(0)
	onSecond := fakeaws.Volume{ID: "vol-01", InstanceID: second.ID}
	b.Check(b.compute.AttachVolume(b.t.Context(), onSecond))
	if got := second.Sh(mount + "; cat /mnt/file"); got != "kept\ntwice" {
		b.t.Errorf("on its second node the volume holds %q", got)
	}
	second.Sh("test -b /dev/nvme*n1; umount /mnt")
	b.Check(b.compute.DetachVolume(b.t.Context(), onSecond))
	if left := second.Sh("find /dev -name 'nvme*'"); left != "" {
		b.t.Errorf("a detached volume left %s", left)
	}
}

func checkCommandsDoNotHoldUpShutdown(b *Bed, node *Node) {
	brief, cancelBrief := context.WithTimeout(b.t.Context(), time.Second)
	defer cancelBrief()
	if _, err := node.machine.Exec(brief, "sleep infinity"); err == nil {
		b.t.Errorf("a command that was cut short succeeded")
	}
	ctx, cancel := context.WithTimeout(b.t.Context(), time.Minute)
	defer cancel()
	if _, err := node.machine.Exec(ctx, "systemctl reboot; sleep infinity"); err == nil || ctx.Err() != nil {
		b.t.Errorf("a command was not ended by its node's shutdown: %v, %v", err, ctx.Err())
	}
	b.Eventually("the node comes back", time.Minute, func() error {
		if node.Boots() < 2 {
			return errors.New("it has booted once")
		}
		return nil
	})
}
