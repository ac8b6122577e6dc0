package lifecycle

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/kubeaws/kube-aws/e2e/internal/fakeaws"
)

type accountTest struct {
	config string
	seed   func(*fakeaws.AWS)
	want   []string
}

func routes(list ...fakeaws.Route) func(*fakeaws.AWS) {
	return func(aws *fakeaws.AWS) {
		aws.AddRouteTable(fakeaws.RouteTable{ID: guestTable, VPCID: guestVPC, Main: true, Routes: list})
	}
}

func subnet(edit func(*fakeaws.Subnet)) func(*fakeaws.AWS) {
	return func(aws *fakeaws.AWS) {
		s := guestSubnet("1", "us-west-2a", "172.20.1.0/24")
		edit(&s)
		aws.AddSubnet(s)
	}
}

const keyARN = "arn:aws:kms:us-west-2:111122223333:key/0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0"

func endpointIn(zone string) string {
	return "apiEndpoints: [{name: main, dnsName: api.example.org, loadBalancer: {hostedZone: {id: " + zone + "}}}]\n"
}

var accountTests = map[string]accountTest{
	"everything missing at once": {
		config: header + "s3URI: s3://no-such-bucket\nkmsKeyArn: " + keyARN + "\nkeyName: mine\namiId: ami-0123456789abcdef0\n" + endpointIn(ownZone),
		want: []string{
			"cluster.yaml:4:8: error: the bucket no-such-bucket does not exist", "cluster.yaml:5:12: error: the KMS key",
			"cluster.yaml:6:10: error: us-west-2 has no key pair", "cluster.yaml:7:8: error: the image ami-0123456789abcdef0 does not exist",
			"has no hosted zone",
		},
	},
	"a bucket elsewhere": {header + "s3URI: s3://far-away\n", func(aws *fakeaws.AWS) {
		aws.AddBucket(fakeaws.Bucket{Name: "far-away", Region: "ap-south-1"})
	}, []string{"is in ap-south-1"}},
	"another's bucket": {header + "s3URI: s3://not-mine\n", func(aws *fakeaws.AWS) {
		aws.AddBucket(fakeaws.Bucket{Name: "not-mine", Foreign: true})
	}, []string{"may not use the bucket not-mine"}},
	"a disabled key": {header + "kmsKeyArn: " + keyARN + "\n", func(aws *fakeaws.AWS) {
		aws.AddKey(fakeaws.Key{ARN: keyARN, State: "Disabled"})
	}, []string{"is Disabled"}},
	"a name outside its zone": {header + endpointIn(ownZone), func(aws *fakeaws.AWS) {
		aws.AddHostedZone(fakeaws.HostedZone{ID: ownZone, Name: "ample.org"})
	}, []string{"api.example.org is not inside"}},
	"an image of another architecture": {header + "amiId: ami-0123456789abcdef0\n", func(aws *fakeaws.AWS) {
		aws.AddImage(fakeaws.Image{ID: "ami-0123456789abcdef0", Architecture: "arm64"})
	}, []string{"is for arm64"}},
	"a zone that the account lacks": {config: header + "availabilityZone: us-west-2f\n", want: []string{"cluster.yaml:4:", "no zone us-west-2f"}},
	"a type not sold in the zone": {small + "      instanceType: m6i.large\n", func(aws *fakeaws.AWS) {
		aws.OfferInstanceType("m6i.large", "us-west-2b")
	}, []string{"cluster.yaml:8:", "m6i.large is not offered in us-west-2a"}},
	"full quotas": {header + "availabilityZones: [us-west-2a, us-west-2b, us-west-2c]\n", func(aws *fakeaws.AWS) {
		aws.SetQuota(fakeaws.QuotaVPCs, 1)
		for range 3 {
			aws.AddAddress(fakeaws.Address{})
		}
	}, []string{"needs 1 more VPCs", "needs 3 more Elastic IPs, and us-west-2 has 3 of its 5 in use"}},

	"no such VPC":       {config: strings.Replace(guest, guestVPC, "vpc-00000000000000bad", 1), want: []string{"has no VPC"}},
	"no such export":    {config: strings.Replace(guest, "shared-subnet-two", "typo", 1), want: []string{`exports "typo"`}},
	"another VPC range": {config: strings.Replace(guest, "172.20.0.0", "172.21.0.0", 1), want: []string{"set vpcCIDR: 172.20.0.0/16"}},
	"no such group":     {config: guest + "controller: {securityGroupIds: [sg-00000000000000bad]}\n", want: []string{"has no security group"}},
	"groups out of order, and a pool's second list": {
		config: guest + "worker:\n  nodePools:\n    - name: web\n      securityGroupIds:\n        - sg-0000000000000bad3\n        - sg-0000000000000bad2\n" +
			"      targetGroup:\n        securityGroupIds: [sg-0000000000000bad1]\n",
		want: []string{
			"cluster.yaml:13:11: error: " + guestVPC + " has no security group sg-0000000000000bad3",
			"cluster.yaml:14:11: error: " + guestVPC + " has no security group sg-0000000000000bad2",
			"cluster.yaml:16:28: error: " + guestVPC + " has no security group sg-0000000000000bad1",
		},
	},
	"no such exported policies": {
		config: header + "iam: {serviceAccounts: [{name: app, managedPolicies: [{arnFromStackOutput: for-pods}]}]}\n" +
			"etcd: {iam: {role: {managedPolicies: [{arnFromStackOutput: for-etcd}]}}}\ncontroller: {iam: {instanceProfile: {arnFromStackOutput: profile}}}\n",
		want: []string{`exports "for-pods"`, `exports "for-etcd"`, `exports "profile"`},
	},
	"a planned range that is taken": {
		config: guest + "  - {name: three, availabilityZone: us-west-2c, instanceCIDR: 172.20.1.128/25, private: true, routeTable: {id: " + guestTable + "}}\n",
		want:   []string{"overlaps 172.20.1.0/24"},
	},
	"no such gateways": {
		config: guest + "  - {name: three, availabilityZone: us-west-2c, instanceCIDR: 172.20.3.0/24, private: true, natGateway: {id: nat-00000000000000bad}}\n" +
			"  - {name: four, availabilityZone: us-west-2c, instanceCIDR: 172.20.4.0/24}\ninternetGateway: {id: igw-00000000000000bad}\n" +
			"apiEndpoints: [{name: inside, loadBalancer: {private: true}}]\n",
		want: []string{"has no available NAT gateway", "has no internet gateway attached"},
	},
	"no such target group": {
		config: guest + "worker: {nodePools: [{name: web, targetGroup: {arns: [" +
			`"arn:aws:elasticloadbalancing:us-west-2:111122223333:targetgroup/web/0123456789abcdef"]}}]}` + "\n",
		want: []string{"has no target group"},
	},
	"no DNS": {guest, func(aws *fakeaws.AWS) {
		aws.AddVPC(fakeaws.VPC{ID: guestVPC, CIDR: netip.MustParsePrefix("172.20.0.0/16"), NoDNSSupport: true})
	}, []string{"enableDnsSupport switched off"}},
	"a subnet of another VPC":  {guest, subnet(func(s *fakeaws.Subnet) { s.VPCID = "vpc-other" }), []string{"cluster.yaml:7:", "has no subnet"}},
	"a subnet in another zone": {guest, subnet(func(s *fakeaws.Subnet) { s.Zone = "us-west-2c" }), []string{"is in us-west-2c, not us-west-2a"}},
	"a full subnet": {guest, subnet(func(s *fakeaws.Subnet) { s.UsedByOthers, s.Tags = 248, nil }), []string{
		"has 3 free addresses", "warning: subnet-00000000000000a01 lacks the tag kubernetes.io/role/internal-elb",
	}},
	"no way out":              {guest, routes(), []string{"has no route out"}},
	"a private subnet is not": {guest, routes(route("0.0.0.0/0", "igw-01")), []string{"is listed as private"}},
	"a route into the pod range": {guest, routes(route("0.0.0.0/0", "tgw-01"), route("10.2.8.0/24", "pcx-01")), []string{
		"error: podCIDR 10.2.0.0/16 overlaps 10.2.8.0/24",
	}},
}

func TestWhatTheAccountCannotHoldIsFoundBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	for name, test := range accountTests {
		t.Run(name, func(t *testing.T) {
			c := start(t, test.config)
			if seedGuest(c.AWS); test.seed != nil {
				test.seed(c.AWS)
			}
			c.Run("validate", "--offline")
			equal(t, "the calls made offline", len(c.AWS.Calls()), 0)
			c.Fail("validate").Says(test.want...)
			c.Fail("up")
			c.WroteNothing()
		})
	}
}

func TestATemplateTooLargeToSendInlineGoesThroughS3(t *testing.T) {
	config := small + "cloudformation:\n  resources:\n    network:\n"
	for i := range 60 {
		config += fmt.Sprintf("      Topic%d: {Type: \"AWS::SNS::Topic\", Metadata: {note: é%s}}\n", i, strings.Repeat("x", 900))
	}
	c := start(t, config)
	c.Run("validate").Says("network stack is too large", "checked offline only")
	c.Up()
	before := c.AWS.Inventory()
	c.Run("validate").Omits("offline only")
	equal(t, "the account after validate", c.AWS.Inventory(), before)
	c.Run("diff")
}
