# shellcheck shell=bash
# One step for one add-on: install, change or remove it, then see how it is
# doing. What was installed is recorded in a ConfigMap, for the next leader.

# Seconds for which a pod may crash or lack its image before its add-on fails.
: "${ADDON_PATIENCE:=120}"

# Kinds that hold users' data, or take it with them. They are never removed.
lasting='PersistentVolumeClaim|PersistentVolume|Namespace|CustomResourceDefinition.apiextensions.k8s.io'

kube() { kubectl --request-timeout=60s "$@"; }
server_apply() { kube apply --server-side --force-conflicts --field-manager=kube-aws "$@" >/dev/null; }

recorded_addons() {
  kube -n kube-system get configmaps -l kube-aws.io/addon -o name | sed 's|^configmap/kube-aws-addon-||'
}

# record REVISION RELEASE OBJECTS
record() {
  server_apply -f - <<EOF
apiVersion: v1
kind: ConfigMap
metadata: {name: kube-aws-addon-$name, namespace: kube-system, labels: {kube-aws.io/addon: "true"}}
data:
  record: |
    $1
    $2
    ${3//$'\n'/$'\n'    }
EOF
}

# last_result NAME REVISION prints STATE NEXT-STEP ATTEMPTS TROUBLED-SINCE MESSAGE.
last_result() {
  local revision='' result file=${work:?}/results/$1
  [[ -f $file ]] && read -r revision result <"$file"
  [[ $revision == "$2" ]] || result='new 0 0 0 not applied yet'
  echo "$result"
}

# conclude STATE PAUSE MESSAGE
conclude() {
  local message
  message=$(tr -s '[:space:][:cntrl:]' ' ' <<<"${3//"$archive/"/}" | cut -c-1000)
  [[ $1 == "$state" ]] || log "$name: $1 $message"
  echo "$revision $1 $((EPOCHSECONDS + $2)) $attempts $since $message" >"$work/$name.result"
  mv "$work/$name.result" "$work/results/$name"
}

# helm_apply RELEASE NAMESPACE CHART FLAG...
helm_apply() {
  # A controller that died mid-way leaves a release that Helm refuses to touch.
  kube -n "$2" delete secrets >/dev/null \
    -l "owner=helm,name=$1,status in (pending-install,pending-upgrade,pending-rollback,uninstalling)" || return
  keep_data "$1" "$2" || return
  helm upgrade "$1" "$3" -n "$2" --install --reset-values --history-max 5 --force-conflicts "${@:4}" >/dev/null
}

# owned_by RELEASE NAMESPACE prints a template's test for an object of that release.
owned_by() {
  printf '(and .metadata.annotations (eq (print (index .metadata.annotations "%s") "/" (index .metadata.annotations "%s")) "%s"))' \
    meta.helm.sh/release-namespace meta.helm.sh/release-name "$2/$1"
}

# keep_data RELEASE NAMESPACE marks the lasting objects as an upgrade must leave them.
keep_data() {
  local found kind namespace object
  found=$(kube get "${lasting//|/,}" -A -l app.kubernetes.io/managed-by=Helm -o go-template \
    --template "{{range .items}}{{if $(owned_by "$1" "$2")}}"'{{.kind}} {{or .metadata.namespace "default"}} {{.metadata.name}}{{"\n"}}{{end}}{{end}}') || return
  while read -r kind namespace object; do
    [[ -z $kind ]] || kube -n "$namespace" annotate --overwrite "$kind" "$object" helm.sh/resource-policy=keep >/dev/null || return
  done <<<"$found"
}

# uninstall RELEASE NAMESPACE goes by way of an empty chart, because only an
# upgrade heeds the marks of keep_data.
uninstall() {
  local found empty=$work/$name.empty
  mkdir -p "$empty"
  printf 'apiVersion: v2\nname: removed\nversion: 0.0.0\n' >"$empty/Chart.yaml"
  found=$(kube -n "$2" get secrets -l "owner=helm,name=$1" -o name) || return
  [[ -z $found ]] || { helm_apply "$1" "$2" "$empty" && helm uninstall "$1" -n "$2" >/dev/null; }
}

# prune OBJECTS deletes those that no add-on has any more, the last applied first.
prune() {
  local kind namespace object current live
  current=$(cat "$archive"/*.objects 2>/dev/null)
  while read -r kind namespace object; do
    [[ -z $kind || $kind =~ ^($lasting)$ ]] || grep -qxF "$kind $namespace $object" <<<"$current" && continue
    if ! live=$(kube -n "$namespace" get --ignore-not-found -o go-template='in {{or .metadata.namespace ""}}' "$kind" -- "$object" 2>&1); then
      [[ $live == *"doesn't have a resource type"* ]] && continue
      echo "$live" >&2
      return 1
    fi
    # A cluster-wide object is the same one, whichever namespace a manifest gave it.
    [[ $live == *'in ' ]] && cut -d' ' -f1,3- <<<"$current" | grep -qxF "$kind $object" && continue
    kube -n "$namespace" delete --ignore-not-found --wait=false "$kind" -- "$object" >/dev/null || return
  done < <(tac <<<"$1")
}

make_namespaces() {
  local place
  [[ -f $archive/$name.namespaces ]] || return 0
  while read -r place; do
    kube get namespace "$place" >/dev/null 2>&1 || kube create namespace "$place" >/dev/null || return
  done <"$archive/$name.namespaces"
}

# fetch_chart FILE. The deployer stores a repository's chart in S3, so nodes need no password.
fetch_chart() {
  [[ $url == stored ]] || { fetch "$url" "$sum" "$1"; return; }
  s3_get "$ADDONS_KEY$sum.tgz" "$1" && [[ $(sha256sum <"$1") == "$sum "* ]] && return
  log "cannot fetch $ADDONS_KEY$sum.tgz with that checksum"
  return 1
}

# await_policies OBJECTS. Each API server reloads each kind of admission policy once a second, and
# no status shows when. Until then a pod could miss both a new policy and one that is pruned.
await_policies() {
  [[ $1 != *AdmissionPolicy* ]] || sleep 5
}

# converge makes the cluster match the archive. It says why not on stderr.
converge() {
  local found had_revision had_release had_objects objects chart=$archive/$name.tgz
  found=$(kube -n kube-system get configmap "kube-aws-addon-$name" --ignore-not-found -o 'jsonpath={.data.record}') || return
  { read -r had_revision; read -r had_release; had_objects=$(cat); } <<<"$found"
  [[ $had_revision == "$revision" ]] && whole && return
  if [[ ${had_release:-- -} != '- -' && $had_release != "$release $namespace" ]]; then
    uninstall "${had_release% *}" "${had_release#* }" || return
  fi
  if [[ $revision == none ]]; then
    prune "$had_objects" && kube -n kube-system delete configmap "kube-aws-addon-$name" --ignore-not-found >/dev/null
    return
  fi
  objects=$(<"$archive/$name.objects")
  # Recorded first, so that a try which half succeeds can be cleaned up too.
  record incomplete "$release $namespace" "$(printf '%s\n' "$had_objects" "$objects" | awk 'NF && !seen[$0]++')" || return
  make_namespaces || return
  if [[ $release != - ]]; then
    [[ -f $chart ]] || { fetch_chart "$chart.part" && mv "$chart.part" "$chart"; } || return
    helm_apply "$release" "$namespace" "$chart" --create-namespace -f "$archive/$name.values.json" || return
  fi
  [[ -z $objects ]] || server_apply -f "$archive/$name.yaml" || return
  await_policies "$objects"
  prune "$had_objects" && record "$revision" "$release $namespace" "$objects"
}

# whole fails if an object of the manifest has gone. A Job may, once it is done.
whole() {
  local live
  [[ -f $archive/$name.yaml ]] || return 0
  live=$(kube get -f "$archive/$name.yaml" --ignore-not-found -o name 2>/dev/null | grep -vc '^job\.batch/')
  ((live >= $(grep -vc '^Job\.batch ' "$archive/$name.objects")))
}

# workloads prints, for each: KIND NAMESPACE NAME GENERATION OBSERVED WANTED
# UPDATED AVAILABLE ALL ROLLS SELECTOR and why it cannot make pods.
workloads() {
  # shellcheck disable=SC2016 # These are the template's variables.
  local line='{{define "line"}}{{if eq .kind "Deployment" "DaemonSet" "StatefulSet"}}{{if eq .apiVersion "apps/v1"}}
    {{- .kind}} {{.metadata.namespace}} {{.metadata.name}} {{.metadata.generation}} {{or .status.observedGeneration 0}}
    {{- " "}}{{or .spec.replicas .status.desiredNumberScheduled 0}} {{or .status.updatedReplicas .status.updatedNumberScheduled 0}}
    {{- " "}}{{or .status.availableReplicas .status.numberAvailable 0}} {{or .status.replicas 0}}
    {{- " "}}{{with .spec.updateStrategy}}{{if eq .type "OnDelete"}}no{{end}}{{with .rollingUpdate}}{{if .partition}}no{{end}}{{end}}{{end}}rolls
    {{- " "}}{{range $key, $value := .spec.selector.matchLabels}}{{$key}}={{$value}},{{end}},
    {{- " "}}{{range .status.conditions}}{{if eq .type "ReplicaFailure"}}{{.message}}{{end}}{{end}}{{"\n"}}{{end}}{{end}}{{end}}'
  if [[ $release == - ]]; then
    kube get -f "$archive/$name.yaml" --ignore-not-found -o go-template \
      --template "$line"'{{if eq .kind "List"}}{{range .items}}{{template "line" .}}{{end}}{{else}}{{template "line" .}}{{end}}'
  else
    kube get deployments,daemonsets,statefulsets -A -l app.kubernetes.io/managed-by=Helm -o go-template \
      --template "$line{{range .items}}{{if $(owned_by "$release" "$namespace")}}"'{{template "line" .}}{{end}}{{end}}'
  fi
}

# pod_troubles NAMESPACE SELECTOR prints why pods are not ready, the worst first.
# A line starts with 1 for what seldom mends by itself, and 2 otherwise.
pod_troubles() {
  kube -n "$1" get pods -l "$2" -o go-template --template '{{define "container"}}{{if not .ready}}
    {{- if not (eq (print .restartCount) "0" "1")}}1 container {{.name}} keeps crashing
    {{- with .lastState.terminated}}, last with status {{.exitCode}}{{with .message}}: {{printf "%q" .}}{{end}}{{end}}{{"\n"}}
    {{- else}}{{with .state.waiting}}{{if eq .reason "ContainerCreating" "PodInitializing"}}2{{else}}1{{end}} {{.reason}}
    {{- with .message}}: {{.}}{{end}}{{"\n"}}{{end}}{{end}}{{end}}{{end}}
    {{- range .items}}{{if not .metadata.deletionTimestamp}}
    {{- range .status.initContainerStatuses}}{{template "container" .}}{{end}}
    {{- range .status.containerStatuses}}{{template "container" .}}{{end}}
    {{- range .status.conditions}}{{if and (eq .type "PodScheduled") (eq .status "False")}}2 {{.message}}{{"\n"}}{{end}}{{end}}
    {{- end}}{{end}}' | grep '^[12] ' | sort
}

# unready prints the worst of the workloads that are not ready, ranked likewise.
unready() {
  local found kind place object generation observed want updated available all rolls selector refusal trouble
  found=$(workloads) || return
  while read -r kind place object generation observed want updated available all rolls selector refusal; do
    [[ -n $kind ]] || continue
    [[ $rolls == rolls ]] || updated=$want all=$want
    ((observed >= generation && available >= want && updated >= want && all <= updated)) && continue
    trouble=${refusal:+1 $refusal}
    [[ -n $trouble || $selector == , ]] || trouble=$(pod_troubles "$place" "${selector%,,}" | sed -n 1p)
    : "${trouble:=2 its pods are starting}"
    echo "${trouble:0:1} $kind $place/$object has $available of $want pods ready and $updated up to date: ${trouble:2}"
  done <<<"$found" | sort | sed -n 1p
}

# stumble MESSAGE counts a failed try. A missing kind, webhook or namespace may
# belong to an add-on that is still starting, and so gets more tries.
stumble() {
  local allowed=3
  if [[ $1 =~ failed\ calling\ webhook|no\ matches\ for\ kind|namespaces\ .*not\ found ]] &&
    grep -qs --exclude="$name" '^[^ ]* waiting ' "$work"/results/*; then
    allowed=60
  fi
  ((++attempts < allowed)) && conclude retrying 3 "$1" && return
  conclude failed 30 "$1"
}

# step NAME REVISION ARCHIVE
step() {
  local name=$1 revision=$2 archive=$3 release=- namespace=- sum url state attempts since message
  [[ $revision == none ]] || read -r _ _ _ release namespace sum url < <(awk -v name="$name" '$1 == name' "$archive/index")
  read -r state _ attempts since _ <<<"$(last_result "$name" "$revision")"
  if ! message=$(converge 2>&1); then
    stumble "$message"
  elif [[ $revision == none ]]; then
    conclude gone 0 ''
  elif attempts=0 && ! message=$(unready 2>"$work/$name.error"); then
    conclude waiting 3 "$(<"$work/$name.error")"
  elif [[ -z $message ]]; then
    since=0 conclude ready 60 ''
  elif [[ $message == 2* ]]; then
    since=0 conclude waiting 2 "${message:2}"
  elif ((since = since ? since : EPOCHSECONDS, EPOCHSECONDS - since < ADDON_PATIENCE)); then
    conclude waiting 3 "${message:2}"
  else
    conclude failed 10 "${message:2}"
  fi
}
