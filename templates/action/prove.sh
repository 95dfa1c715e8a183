#!/usr/bin/env bash
# usage: prove.sh affected|mutate
# Runs the project's own command, so action.yml gives this script no token.
set -euo pipefail

PATH=$(dirname "$PROOFWATCH"):$PATH

# The default branch has no base to trust, and records what all others are compared with.
has_base() {
  [[ -n $BASELINE && (-n $PULL_REQUEST_HEAD || $GITHUB_REF != "refs/heads/$DEFAULT_BRANCH") ]]
}

affected() {
  local format list words=()
  case $COMMAND in
    *'{cbmc}'*) format=cbmc ;;
    *'{kani}'*) format=kani ;;
    *'{lines}'*) format=lines ;;
    *)
      echo "::error title=proofwatch::Write {cbmc}, {kani} or {lines} where the command in the input affected takes the proofs." >&2
      exit 2
      ;;
  esac
  if has_base; then
    list=$("$PROOFWATCH" affected --baseline="$BASELINE")
    if [ -z "$list" ]; then
      echo "is-empty=true" >>"$GITHUB_OUTPUT"
      return
    fi
    if [ "$format" != lines ]; then
      list=$("$PROOFWATCH" affected --baseline="$BASELINE" --format="$format" 2>/dev/null | tr ' ' '\n')
    fi
    while read -r word; do
      if [ -n "$word" ]; then words+=("$word"); fi
    done <<<"$list"
  fi
  # The names are arguments, and so are never read as code.
  local all='"$@"'
  sh -ec "${COMMAND//"{$format}"/$all}" affected ${words[@]+"${words[@]}"} ||
    echo "The command exited with $?. Its results decide whether the step fails."
}

mutate() {
  has_base || return 0
  local results
  read -r results <<<"$INPUT_RESULTS"
  "$PROOFWATCH" mutate "$results" --baseline="$BASELINE" -- sh -ec "$COMMAND" ||
    echo "::warning title=proofwatch::The mutants could not be verified. The log of the step says why."
}

"$1"
