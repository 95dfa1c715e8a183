#!/usr/bin/env bash
# Lints our actions, workflows and scripts, the workflows in docs/ and what `proofwatch init`
# writes. Started by ./run.
set -euo pipefail

# Each YAML block whose first line names a workflow file.
mkdir -p "$WORK/docs/.github/workflows"
awk -v folder="$WORK/docs/" '
  /^```/ { file = "" }
  /^# \.github\/workflows\// { file = folder $2 }
  file { print > file }' docs/github.md
for verifier in cbmc kani cpachecker esbmc benchexec other; do
  mkdir -p "$WORK/init/$verifier"
  for forge in github gitlab; do
    "$PROOFWATCH" init "$verifier" --forge "$forge" --source-root "$WORK/init/$verifier" >/dev/null
  done
done
users_workflows=("$WORK"/{docs,init/*}/.github/workflows/*.yml)
workflows=(.github/workflows/*.yml "${users_workflows[@]}")
actions=(action.yml templates/{fork-comment,install}/action.yml)

# The GitLab jobs' scripts, which must suit Alpine's shell.
sed -n 's/^      \([^-]\)/\1/p' templates/gitlab/proofwatch.yml | grep -Ev '^(when|codequality|junit):' >"$WORK/gitlab.sh"
shellcheck --shell sh --exclude SC2086,SC2317 "$WORK/gitlab.sh" # Their lists of words are split on purpose.
shellcheck .github/*.sh templates/action/*.sh tests/rigs/{install,run,*.sh} "$WORK"/init/*/*.sh
actionlint "${workflows[@]}"
check-jsonschema --builtin-schema vendor.github-workflows "${workflows[@]}"
check-jsonschema --builtin-schema vendor.github-actions "${actions[@]}"
check-jsonschema --builtin-schema vendor.gitlab-ci --data-transform gitlab-ci \
  templates/gitlab/proofwatch.yml "$WORK"/init/*/{.gitlab-ci.yml,.gitlab/proofwatch.yml}
zizmor --offline --quiet .github/workflows/*.yml "${actions[@]}"

# A release cannot know its own SHA, so its manual and its `init` name it by tag.
name=$(sed -n 's|^repository = "https://github.com/\(.*\)"|\1|p' Cargo.toml)
echo "{rules: {unpinned-uses: {config: {policies: {'$name/*': ref-pin, '*': hash-pin}}}}}" >"$WORK/zizmor.yml"
zizmor --offline --quiet --config "$WORK/zizmor.yml" "${users_workflows[@]}"
