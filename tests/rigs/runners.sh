#!/usr/bin/env bash
# Runs the recipes in docs/ under act and gitlab-ci-local: see tests/forge/runners. Started by ./run.
set -euo pipefail

bash .github/package.sh "$(dirname "$PROOFWATCH")" "$(uname -m)-unknown-linux-musl" "$WORK/release"
RIG_RELEASE=$WORK/release "$FORGE_TESTS" --ignored "${RIG_FILTER:-forge::}"
