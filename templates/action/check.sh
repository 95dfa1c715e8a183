#!/usr/bin/env bash
# Runs `proofwatch check` or `merge`. The exit code becomes the step output `status`, so that
# action.yml can publish first and fail last.
set -euo pipefail

complain() {
  echo "::error title=proofwatch::$1" >&2
  echo "**proofwatch:** $1" >>"$GITHUB_STEP_SUMMARY"
}

fail() {
  complain "$1"
  exit 2
}

validate() {
  local name='^[A-Za-z0-9._-]{1,64}$' switch
  [[ $INPUT_CATEGORY =~ $name && ${INPUT_SHARD:-none} =~ $name ]] ||
    fail "The inputs category and shard take 1 to 64 letters, digits, dots, dashes and underscores."
  [[ $INPUT_MISSING_BASELINE =~ ^(new|pass|fail)$ ]] ||
    fail "The input missing-baseline takes new, pass or fail."
  for switch in "$INPUT_PARTIAL" "$INPUT_REPLAY" "$INPUT_COMMENT" "$INPUT_CODE_SCANNING" "$INPUT_ARTIFACTS"; do
    [[ $switch =~ ^(true|false)$ ]] ||
      fail "The inputs partial, replay, comment, code-scanning and artifacts take true or false."
  done
  [[ -z $INPUT_SHARD || -z $INPUT_SHARDS ]] ||
    fail "Set the input shard in the jobs that verify and shards in the job that merges, not both."
  [[ $INPUT_REPLAY = false || -z $INPUT_SHARDS ]] ||
    fail "Set the input replay in the jobs that verify. The job that merges has no witnesses."
  [[ -z $INPUT_AFFECTED$INPUT_MUTATE || -z $INPUT_SHARD$INPUT_SHARDS ]] ||
    fail "The inputs affected and mutate need a single job, so leave out shard and shards."
  [[ $INPUT_RESULTS =~ [^[:space:]] ]] || compares_only_sources ||
    fail "Set the input results to the folder of the verifier's results."
  # Such a run checks out the default branch unless told otherwise, and so would pass any change.
  # If told otherwise, a pull request's findings would replace the default branch's alerts.
  [[ ! $GITHUB_EVENT_NAME =~ ^(pull_request_target|workflow_run|issue_comment)$ ]] ||
    fail "GitHub files $GITHUB_EVENT_NAME runs under the default branch, whatever they verify. Use pull_request; proofwatch's docs/github.md has a recipe that comments for forks."
}

git_here() {
  git -c 'safe.directory=*' "$@" 2>/dev/null
}

on_default_branch() {
  [[ -z $PULL_REQUEST_HEAD && $GITHUB_REF == "refs/heads/$DEFAULT_BRANCH" ]]
}

compares_only_sources() {
  [[ $INPUT_PARTIAL = true && -z $INPUT_AFFECTED$INPUT_SHARD$INPUT_SHARDS ]] && ! on_default_branch
}

# The flags of the one job that compares: any but a shard.
add_comparison() {
  local fail_on=$INPUT_FAIL_ON policy=$INPUT_MISSING_BASELINE
  if on_default_branch; then
    # A scheduled run has only its failure to tell anyone of a new bug.
    if [ "$GITHUB_EVENT_NAME" != schedule ]; then fail_on=$INPUT_DEFAULT_BRANCH_FAIL_ON; fi
    # The first run finds only old bugs.
    policy=pass
  elif [[ $INPUT_PARTIAL = true || -n $INPUT_AFFECTED ]]; then
    flags+=(--partial)
  fi
  if [ -n "$BASELINE" ]; then
    flags+=("--baseline=$BASELINE")
  elif [ "$policy" = pass ]; then
    fail_on=none
  elif [ "$policy" = fail ]; then
    complain "There is no baseline, and the input missing-baseline is fail."
    status=2
  fi
  flags+=(--html "--baseline-note=$BASELINE_NOTE")
  if [ -n "$fail_on" ]; then flags+=("--fail-on=$fail_on"); fi
}

set_outputs() {
  local artifact=proofwatch-$INPUT_CATEGORY
  echo "status=$status"
  if [ ! -f "$out/snapshot.json" ]; then
    complain "Nothing was checked. The log of the step says why."
    return
  fi
  echo "directory=$out"
  if [ -n "$INPUT_SHARD" ]; then
    find "$out" -mindepth 1 ! -name snapshot.json -delete
    echo "artifact=$artifact-shard-$INPUT_SHARD"
  elif [ "$INPUT_ARTIFACTS" = true ]; then
    # An artifact that is not zipped takes its name from the file.
    mv "$out/report.html" "$work/$artifact.html"
    echo "report=$work/$artifact.html"
    echo "artifact=$artifact"
  fi
}

validate
# Outside the checkout, where a pull request cannot plant an output.
work=$(mktemp -d "$RUNNER_TEMP/proofwatch.XXXXXX")
out=$work/out
status=0
subcommand=check
flags=("--out=$out" "--category=$INPUT_CATEGORY")

if [ -n "$INPUT_SHARD" ]; then flags+=(--fail-on=none); else add_comparison; fi
if [ -n "$INPUT_SHARDS" ]; then
  subcommand=merge
  flags+=("--shards=$INPUT_SHARDS")
fi
if [ "$INPUT_REPLAY" = true ]; then flags+=(--replay); fi
# GITHUB_SHA is the test merge even when the workflow checked out the pull request's head.
if [ -n "$PULL_REQUEST_HEAD" ] && [ "$(git_here rev-parse HEAD)" = "$PULL_REQUEST_HEAD" ]; then
  flags+=("--commit=$PULL_REQUEST_HEAD")
fi

set -f
# shellcheck disable=SC2206 # The input is a list of words, and globbing is off.
flags+=($INPUT_ARGS)
results=()
while read -r line; do
  if [[ -n $line && -z $NONE_AFFECTED ]]; then results+=("$line"); fi
done <<<"$INPUT_RESULTS"
if [[ ${#results[@]} = 0 && -z $BASELINE ]]; then
  echo "::notice title=proofwatch::There are neither results nor a baseline, so nothing was compared."
  echo "status=$status" >>"$GITHUB_OUTPUT"
  exit
fi
# A nightly baseline lacks the day's commits, which are not the pull request's doing.
if [[ ! $INPUT_RESULTS =~ [^[:space:]] && -n $PULL_REQUEST_HEAD && $(git_here rev-parse HEAD) != "$PULL_REQUEST_HEAD" ]]; then
  base=$(git_here cat-file -p HEAD | sed -n '/^$/q; s/^parent //p' | head -n 1)
  git_here cat-file -e "$base" || git_here fetch --quiet --depth=1 origin "$base" ||
    fail "Cannot fetch the pull request's base. Check out with fetch-depth: 2."
  flags+=("--base=$base")
fi

"$PROOFWATCH" "$subcommand" "${flags[@]}" -- ${results[@]+"${results[@]}"} || status=$((status > $? ? status : $?))
set_outputs >>"$GITHUB_OUTPUT"
