.PHONY: charts e2e-addons

# KUBE_AWS_CHARTS may name a folder that holds the charts. Without it they are downloaded.
override KUBE_AWS_CHARTS := $(abspath $(KUBE_AWS_CHARTS))
export KUBE_AWS_CHARTS

charts: modules
	go run ./e2e/cmd/charts

e2e-addons: charts
	$(INSTALL) testbed addons
	go test -tags e2e,e2e_addons -count 1 -v -timeout 30m -run TestDefaultCluster ./e2e/boot
