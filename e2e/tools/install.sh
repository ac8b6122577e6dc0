#!/usr/bin/env bash
# Installs the programs that the checks and end-to-end tests run.
#
#   install.sh PART...
#
# Everything goes under $KUBE_AWS_TOOLS, with programs linked in its bin/. A part
# is installed again only when its recipe in parts/ changes.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
tools=${KUBE_AWS_TOOLS:-/opt/kube-aws-tools}
# shellcheck source=e2e/tools/build-env.sh
source "$here/build-env.sh"

declare -A groups=(
  [lint]="golangci-lint shellcheck"
  [oracles]="aws-oracles cloud-init helm kubernetes shellcheck verdicts"
  [testbed]="host kubernetes helm node-programs rootfs ignition etcd go-programs"
  # These mostly wait for downloads, so they can be installed beside a build.
  [packages]="aws-oracles cloud-init helm host node-programs rootfs"
  [full]="kubernetes-others qemu network-policies"
)

# apt_install PACKAGE... installs the Debian packages that are missing.
apt_install() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  apt_update
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y -o DPkg::Lock::Timeout=300 \
    --no-install-recommends "${missing[@]}" >/dev/null
}

apt_update() {
  [[ -n ${apt_updated:-} ]] || apt-get update -qq
  apt_updated=1
}

# conda_env DIR SPEC... makes DIR afresh from conda-forge packages.
conda_env() {
  local dir=$1
  shift
  command -v micromamba >/dev/null || {
    echo "install.sh: micromamba is not on PATH; install it and run this again" >&2
    exit 1
  }
  rm -rf "$dir"
  micromamba create -q -y -p "$dir" --override-channels -c conda-forge "$@"
}

# The minor that a new cluster gets. Its module also holds what is built against it.
# shellcheck disable=SC2034
default_minor=1.36

# kubernetes_version MINOR prints the release that the minor's module requires, without its v.
kubernetes_version() {
  go -C "$here/kubernetes/$1" list -m -f '{{slice .Version 1}}' k8s.io/kubernetes
}

# kubernetes_go MINOR COMMAND ARG... runs `go build` or `go test` in the minor's
# module, and gives programs the version that upstream's own build would.
kubernetes_go() {
  local minor=$1 command=$2 version package stamps=
  shift 2
  version=$(kubernetes_version "$minor")
  for package in k8s.io/component-base/version k8s.io/client-go/pkg/version; do
    stamps+=" -X $package.gitVersion=v$version -X $package.gitMajor=${minor%.*} -X $package.gitMinor=${minor#*.}"
  done
  CGO_ENABLED=0 go -C "$here/kubernetes/$minor" "$command" -ldflags "-s -w$stamps" "$@"
}

# build_kubernetes MINOR [PACKAGE...] builds the minor's programs, and any others, in kubernetes/VERSION/bin.
build_kubernetes() {
  local minor=$1 version
  shift
  version=$(kubernetes_version "$minor")
  rm -rf "$tools/kubernetes/$minor".*
  kubernetes_go "$minor" build -o "$tools/kubernetes/$version/bin/" \
    k8s.io/kubernetes/cmd/kube{let,ctl,-apiserver,-controller-manager,-scheduler,-proxy} "$@"
}

# link PROGRAM... makes programs available in bin/.
link() {
  ln -sf -t "$tools/bin" "$@"
}

# launcher NAME writes bin/NAME from standard input.
launcher() {
  rm -f "$tools/bin/$1"
  install -m 0755 /dev/stdin "$tools/bin/$1"
}

# A recipe defines install_part, and lists in inputs the other files it depends on.
ensure() (
  local part=$1 recipe=$here/parts/$1.sh stamp=$tools/stamps/$1 inputs=() digest
  [[ -f $recipe ]] || usage
  # shellcheck source=/dev/null
  source "$recipe"
  digest=$(cd "$here" && find "parts/$part.sh" "${inputs[@]}" -type f | sort | xargs sha256sum | sha256sum)

  exec 9>"$stamp.lock"
  flock 9
  [[ -f $stamp && $(<"$stamp") == "$digest" ]] && return
  echo "installing $part" >&2
  rm -f "$stamp"
  local began=$SECONDS
  install_part
  echo "$digest" >"$stamp"
  echo "installed $part in $((SECONDS - began))s" >&2
)

usage() {
  echo "usage: install.sh PART..." >&2
  echo "groups: ${!groups[*]}" >&2
  echo "parts: $(basename -s .sh "$here"/parts/*.sh | xargs)" >&2
  exit 1
}

(($#)) || usage
mkdir -p "$tools/bin" "$tools/stamps"
for name; do
  for part in ${groups[$name]:-$name}; do
    ensure "$part"
  done
done
