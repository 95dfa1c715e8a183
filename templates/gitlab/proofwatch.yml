# Hidden jobs to extend, for any GitLab instance. The component in ../proofwatch.yml is built on
# them, and docs/gitlab.md describes their variables.

# Installs the binary, and starts its arguments.
.proofwatch-prepare:
  script:
    - |
      proofwatch=${PROOFWATCH_BINARY:-}
      if [ -z "$proofwatch" ] && [ -n "${PROOFWATCH_SOURCE:-}" ]; then
        folder=$(mktemp -d)
        cargo install --locked --root "$folder" --git "$PROOFWATCH_SOURCE" proofwatch \
          --config 'profile.release.lto="off"' --config profile.release.codegen-units=16 ||
          { echo "Cannot build PROOFWATCH_SOURCE. It must be a git URL, and the image must have Rust." >&2; exit 2; }
        proofwatch=$folder/bin/proofwatch
      elif [ -z "$proofwatch" ]; then
        release=${PROOFWATCH_RELEASES:-https://github.com/proofwatch/proofwatch/releases/download}/v0.1.0
        archive=proofwatch-$(uname -m)-unknown-linux-musl.tar.gz
        folder=$(mktemp -d)
        for file in "$archive" "$archive.sha256"; do
          if command -v curl >/dev/null; then
            curl -fsSL --retry 3 --max-time 300 -o "$folder/$file" "$release/$file"
          else
            wget -q -T 60 -O "$folder/$file" "$release/$file"
          fi || { echo "Cannot download $release/$file. Set PROOFWATCH_BINARY, PROOFWATCH_SOURCE or PROOFWATCH_RELEASES." >&2; exit 2; }
        done
        (cd "$folder" && sha256sum -c "$archive.sha256" && tar -xzf "$archive") || exit 2
        proofwatch=$folder/proofwatch
      fi
      category=${PROOFWATCH_CATEGORY:-default}
      for switch in "${PROOFWATCH_PARTIAL:-false}" "${PROOFWATCH_REPLAY:-false}"; do
        case $switch in
          true | false) ;;
          *) echo "PROOFWATCH_PARTIAL and PROOFWATCH_REPLAY take true or false." >&2; exit 2 ;;
        esac
      done
      set -- check
      if [ "${PROOFWATCH_REPLAY:-}" = true ]; then set -- check --replay; fi

.proofwatch:
  image: alpine:3
  # A project's defaults for these are meant for its own image.
  before_script: []
  after_script: []
  cache: []
  services: []
  # Also after a failed job: its tasks must be reported as undecided.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  script:
    - !reference [.proofwatch-prepare, script]
    - |
      rm -rf proofwatch-out
      if [ "${PROOFWATCH_SHARDS:-0}" != 0 ]; then
        [ "${PROOFWATCH_REPLAY:-}" != true ] ||
          { echo "Set PROOFWATCH_REPLAY in the shards only. This job has no witnesses." >&2; exit 2; }
        [ -z "${PROOFWATCH_AFFECTED:-}${PROOFWATCH_MUTATE:-}" ] ||
          { echo "PROOFWATCH_AFFECTED and PROOFWATCH_MUTATE need a single job, without shards." >&2; exit 2; }
        set -- merge --shards="$PROOFWATCH_SHARDS"
      fi
      status=0
      fail_on=${PROOFWATCH_FAIL_ON:-}
      missing_baseline=${PROOFWATCH_MISSING_BASELINE:-new}
      case $missing_baseline in
        new | pass | fail) ;;
        *) echo "PROOFWATCH_MISSING_BASELINE takes new, pass or fail." >&2; exit 2 ;;
      esac
      is_change=true
      if [ "${CI_COMMIT_BRANCH:-}" = "$CI_DEFAULT_BRANCH" ]; then
        is_change=false
        fail_on=${PROOFWATCH_DEFAULT_BRANCH_FAIL_ON:-none}
        missing_baseline=pass
      elif [ "${PROOFWATCH_PARTIAL:-}" = true ] || [ -n "${PROOFWATCH_AFFECTED:-}" ]; then
        set -- "$@" --partial
      fi

      baseline=$(mktemp -d)/baseline.json
      note=$("$proofwatch" baseline --out "$baseline") || exit 2
      printf 'Baseline: %s\n' "$note"
      if [ -f "$baseline" ]; then
        set -- "$@" --baseline="$baseline"
      elif [ "$missing_baseline" = pass ]; then
        fail_on=none
      elif [ "$missing_baseline" = fail ]; then
        echo "There is no baseline, and the policy for that is to fail." >&2
        status=2
      fi

      results=${PROOFWATCH_RESULTS:-}
      if [ -z "$results" ]; then
        { "$is_change" && [ "${PROOFWATCH_PARTIAL:-}" = true ] && [ -z "${PROOFWATCH_AFFECTED:-}" ]; } ||
          { echo "Set PROOFWATCH_RESULTS to the results of the verifier." >&2; exit 2; }
        [ -f "$baseline" ] ||
          { echo "There are neither results nor a baseline, so nothing was compared."; exit "$status"; }
        # A nightly baseline lacks the day's commits, which are not the merge request's doing.
        base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
        if [ -n "$base" ]; then
          git cat-file -e "$base" 2>/dev/null || git fetch --quiet --depth=1 origin "$base" ||
            { echo "Cannot fetch the merge request's base. The job's image needs git." >&2; exit 2; }
          set -- "$@" --base="$base"
        fi
      fi
      has_base() { "$is_change" && [ -f "$baseline" ]; }
      without_tokens() {
        PATH=$(dirname "$proofwatch"):$PATH env -u PROOFWATCH_TOKEN -u GITLAB_TOKEN -u CI_JOB_TOKEN "$@"
      }
      verify_affected() {
        case $PROOFWATCH_AFFECTED in
          *'{cbmc}'*) format=cbmc ;;
          *'{kani}'*) format=kani ;;
          *'{lines}'*) format=lines ;;
          *) echo "Write {cbmc}, {kani} or {lines} where PROOFWATCH_AFFECTED takes the proofs." >&2; exit 2 ;;
        esac
        list=
        if has_base; then
          list=$("$proofwatch" affected --baseline="$baseline") || exit 2
          [ -n "$list" ] || { results=; return; }
          [ "$format" = lines ] ||
            list=$("$proofwatch" affected --baseline="$baseline" --format="$format" 2>/dev/null | tr ' ' '\n')
        fi
        # The names are arguments, and so are never read as code.
        while read -r word; do
          if [ -n "$word" ]; then set -- "$@" "$word"; fi
        done <<END
      $list
      END
        script=$(printf '%s\n' "$PROOFWATCH_AFFECTED" | sed "s/{$format}/\"\$@\"/g")
        without_tokens sh -ec "$script" affected "$@" ||
          echo "The command exited with $?. Its results decide whether the job fails."
      }
      if [ -n "${PROOFWATCH_AFFECTED:-}" ]; then verify_affected; fi
      if [ -n "${PROOFWATCH_MUTATE:-}" ] && [ -n "$results" ] && has_base; then
        without_tokens "$proofwatch" mutate "${results%% *}" --baseline="$baseline" -- sh -ec "$PROOFWATCH_MUTATE" ||
          echo "The mutants could not be verified." >&2
      fi

      if [ -n "$fail_on" ]; then set -- "$@" --fail-on="$fail_on"; fi
      "$proofwatch" "$@" --html --out=proofwatch-out --category="$category" --baseline-note="$note" \
        ${PROOFWATCH_ARGS:-} -- $results || status=$((status > $? ? status : $?))
      if [ -f proofwatch-out/diff.json ]; then
        "$proofwatch" publish --report-url "$CI_JOB_URL/artifacts/file/proofwatch-out/report.html" || status=2
      fi
      exit "$status"
  artifacts:
    when: always
    expose_as: proofwatch report
    paths:
      - proofwatch-out/
    reports:
      codequality: proofwatch-out/gl-code-quality.json
      junit: proofwatch-out/junit.xml

# A parallel job that runs the verifier extends this, and ends with a !reference to its script.
# In after_script a failure would be ignored, and five minutes would be the limit.
.proofwatch-shard:
  script:
    - !reference [.proofwatch-prepare, script]
    - |
      rm -rf "proofwatch-shards/$category"
      out=$(mktemp -d)
      status=0
      "$proofwatch" "$@" --out="$out" --category="$category" --fail-on=none \
        ${PROOFWATCH_ARGS:-} -- ${PROOFWATCH_RESULTS:?name the results of the verifier} || status=$?
      if [ -f "$out/snapshot.json" ]; then
        mkdir -p "proofwatch-shards/$category/$CI_JOB_ID"
        mv "$out/snapshot.json" "proofwatch-shards/$category/$CI_JOB_ID/"
      fi
      exit "$status"
  artifacts:
    when: always
    paths:
      - proofwatch-shards/
