spec:
  inputs:
    results:
      description: The verifier's results, as files or folders separated by spaces. With `shards`, proofwatch-shards/CATEGORY. With `partial`, it may be left out
      default: ""
    affected:
      description: A command that verifies the proofs which this change can affect, with {cbmc}, {kani} or {lines} where it takes their names. On the default branch it gets none, and must verify all. It needs an image with the verifier
      default: ""
    mutate:
      description: The command that runs your proofs, for `proofwatch mutate`. It runs the merge request's code, and needs an image with the verifier
      default: ""
    job-name:
      description: The job's name. Baselines are looked up by it
      default: proofwatch
    stage:
      description: The job's stage. It gets the artifacts of all earlier stages
      default: .post
    needs:
      description: The jobs that it waits for and takes artifacts from, in place of all earlier stages
      type: array
      default: []
    category:
      description: A name for this check, if the project has several. Each has its own note
      default: default
      regex: ^[A-Za-z0-9._-]{1,64}$
    fail-on:
      description: What fails the job, as for `proofwatch check --fail-on`. Unless set here or in proofwatch.toml, `new,undecided,weakened`
      default: ""
    default-branch-fail-on:
      description: The same for the default branch
      default: none
    missing-baseline:
      description: With no baseline, treat every finding as `new`, let the job `pass`, or `fail` it
      default: new
      options: [new, pass, fail]
    partial:
      description: Tasks without a result were left out on purpose, so carry them forward and pass. Ignored on the default branch
      type: boolean
      default: false
    replay:
      description: Compile and run each new finding as a test. This runs the merge request's code, and needs an image with a C compiler
      type: boolean
      default: false
    image:
      description: The job's image. It needs curl or wget, and CA certificates
      default: alpine:3
    args:
      description: More flags for `proofwatch check` or `merge`, split at white space
      default: ""
    shards:
      description: Merge the snapshots of this many jobs that extend .proofwatch-shard
      type: number
      default: 0
---
include:
  - local: /templates/gitlab/proofwatch.yml

"$[[ inputs.job-name ]]":
  extends: .proofwatch
  stage: $[[ inputs.stage ]]
  image: $[[ inputs.image ]]
  # An empty `needs` would start the job at once, so only a rule can make the key optional.
  rules:
    - if: $PROOFWATCH_NEEDS =~ /\w/ && ($CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH)
      needs: $[[ inputs.needs ]]
      when: always
    - !reference [.proofwatch, rules]
  variables:
    # After other text, GitLab writes a list as text.
    PROOFWATCH_NEEDS: '+$[[ inputs.needs ]]'
    PROOFWATCH_RESULTS: "$[[ inputs.results ]]"
    PROOFWATCH_AFFECTED: "$[[ inputs.affected ]]"
    PROOFWATCH_MUTATE: "$[[ inputs.mutate ]]"
    PROOFWATCH_CATEGORY: "$[[ inputs.category ]]"
    PROOFWATCH_FAIL_ON: "$[[ inputs.fail-on ]]"
    PROOFWATCH_DEFAULT_BRANCH_FAIL_ON: "$[[ inputs.default-branch-fail-on ]]"
    PROOFWATCH_MISSING_BASELINE: "$[[ inputs.missing-baseline ]]"
    PROOFWATCH_PARTIAL: "$[[ inputs.partial ]]"
    PROOFWATCH_REPLAY: "$[[ inputs.replay ]]"
    PROOFWATCH_ARGS: "$[[ inputs.args ]]"
    PROOFWATCH_SHARDS: "$[[ inputs.shards ]]"
