// The data that src/output/html puts into the page.

export type Verdict = "true" | "false" | "unknown";

export interface State {
  is: "new" | "unchanged" | "absent" | "undecided";
  reason?: string;
  since?: string | null;
}

export interface Mark {
  name: string;
  as:
    | "bug"
    | "false-alarm"
    | "accepted"
    | "known-unknown"
    | "untrusted-proof"
    | "weaker"
    | "must-fail";
  reason: string;
  status?: string;
  link?: string;
  tags?: string[];
}

export interface MarkRecord extends Mark {
  scope: string;
  expires: string | null;
  covers: number;
  added: boolean;
  trouble: string | null;
  in_words: string;
}

export interface Resources {
  cpu_seconds?: number;
  wall_seconds?: number;
  memory_bytes?: number;
  disk_bytes?: number;
}

export interface Verifier {
  name: string;
  version?: string;
  options?: string;
}

export interface Run {
  verdict: Verdict;
  status?: string;
  expected?: { verdict: Verdict };
  verifier?: Verifier;
  resources?: Resources;
  thoroughness: "first-bug" | "every-bug" | "unfinished";
  log_tail?: string;
  validation?: Validation;
}

export interface Validation {
  outcome: "confirmed" | "refuted" | "unknown";
  reason: string;
}

export interface Measured {
  property: string;
  verdict: Verdict;
  resources: Resources;
  verifier: Verifier;
}

export interface Totals {
  tasks: number;
  proofs: number;
  unknowns: number;
  traces: number;
  findings: number;
  seconds: number;
}

export interface ComparedRun {
  commit: string | null;
  branch: string | null;
  totals: Record<string, Totals>;
  runs: Measured[];
}

export interface Invariant {
  scope?: string;
  file?: string;
  line?: number;
  text: string;
}

export interface Scope {
  name: string | null;
  common: string[];
  alternatives: string[];
}

export interface Proof {
  state: State;
  why: string;
  witnesses: string[];
  invariants: Invariant[];
  scopes: Scope[];
  is_compared: boolean;
  added: Invariant[];
  removed: Invariant[];
}

export type Outcome = "confirmed" | "not-reproduced" | "not-replayable";

export interface ChangedLine {
  file: string;
  line: number;
  edit: "changed" | "added" | "moved" | "deleted-before" | "lacks-body";
  text: string;
}

export interface ScopeRow {
  label: string;
  text: string;
  place: [file: string, line: number] | null;
}

export interface Finding {
  id: string;
  state: State;
  why: string;
  fault: string;
  function: string | null;
  property: string;
  message: string | null;
  sentence: string | null;
  changed_line: ChangedLine | null;
  file: string | null;
  line: number | null;
  is_inferred: boolean;
  code: string | null;
  accesses: Step[];
  call_path: string[];
  values: string[];
  traces: number;
  is_highlighted: boolean;
  is_expected: boolean;
  has_returned: boolean;
  replay: Outcome | null;
  validation: Validation | null;
  matching:
    | { outcome: "matched"; tier: string }
    | { outcome: "nearest"; id: string; difference: string }
    | null;
  mark: Mark | null;
  /** Set when the index is loaded. */
  task: Task;
}

export interface Way {
  steps: { text: string; is_branch?: boolean; file?: string; line?: number }[];
  skipped?: number;
  assumption?: string;
  is_new?: boolean;
}

export interface Unverified {
  automaton: string;
  extent: "nothing" | "part" | "everything";
  ways?: Way[];
  assumptions?: Way[];
  verified?: Way[];
  omitted?: number;
  change?: { gone: Way[] };
}

export interface Task {
  id: string;
  name: string;
  short_name: string;
  property: string;
  variant: string;
  inputs: string[];
  run: Run | null;
  previous: Run | null;
  wrong_verdict: "missed-bug" | "false-alarm" | null;
  unverified: Unverified | null;
  mark: Mark | null;
  proof: Proof | null;
  findings: Finding[];
  scope: ScopeRow[];
  has_old_scope: boolean;
  is_left_out: boolean;
  affected: string | null;
  is_bounded: boolean;
  weaker: string;
  edited: string;
  stronger: string;
}

/** The findings that one faulty line makes. */
export interface Bug {
  findings: string[];
  count: number;
  is_known_site: boolean;
}

export interface SectionRow {
  bugs: Bug[];
  cause: ChangedLine | null;
  had_no_verdict: boolean;
  tasks: string[];
  mark: string | null;
  place: [file: string, line: number] | null;
  text: string;
}

export interface ChangeLine {
  file: string;
  line: number;
  kind: "unreached" | "mutant" | "outside" | "reached";
  question: string | null;
}

export interface Section {
  kind: string;
  title: string;
  tone: "bad" | "doubtful" | "good" | "neutral";
  count: number;
  rows: SectionRow[];
}

export type Direction = "weaker" | "edited" | "stronger";

export interface ScopeFunction {
  name: string;
  file: string;
  line: number;
  part: string;
  reached: number;
  unreached: number;
  checks: number;
}

export interface ScopeChange {
  direction: Direction;
  text: string;
  file: string | null;
  lines: [first: number, last: number] | null;
  is_of_reach: boolean;
  is_deletion: boolean;
}

export interface ScopeLine {
  is_reached?: boolean;
  is_partly_reached?: boolean;
  premise?: string;
  checks?: string[];
}

export interface ScopeData {
  functions: ScopeFunction[];
  lines: Record<string, Record<number, ScopeLine> | undefined>;
  definitions: Record<string, [file: string, line: number]>;
  changes: ScopeChange[];
}

export interface Index {
  is_one_witness: boolean;
  headline: string;
  background: string;
  failures: string[];
  category: string;
  link_base: string | null;
  baseline_note: string | null;
  sections: Section[];
  proofs_lost: string[];
  gate_notes: string[];
  proofs_new: string[];
  head: ComparedRun;
  baseline: ComparedRun | null;
  tasks: Task[];
  marks: MarkRecord[];
  problems: { path: string; message: string }[];
  warnings: { message: string; subjects?: string[] }[];
}

export interface Fact {
  name: string;
  value: string;
}

export interface Write {
  row: number;
  /** Null if it is unknown from here on. */
  value: string | null;
  /** The part that `*pointer` is. */
  target?: number;
  is_input?: boolean;
}

/** An object, or a field or an element of one. */
export interface Part {
  /** A field has a name, and an element a number. */
  parent?: [part: number, member: string | number];
  members?: number[];
  writes?: Write[];
}

export interface MemoryObject {
  name: string;
  kind: "local" | "global" | "block";
  call: number | null;
  from: number;
  until: number;
  part: number;
}

export interface Memory {
  calls: { function: string; caller: number | null }[];
  objects: MemoryObject[];
  parts: Part[];
}

export interface Step {
  thread?: number;
  depth: number;
  function?: string;
  file?: string;
  line?: number;
  text?: string;
  calls?: string;
  returns?: boolean;
  branch?: boolean;
  held?: string;
  loop_head?: boolean;
  starts_thread?: number;
  values?: string;
  facts?: Fact[];
  reads?: Fact[];
  call?: number;
  hints?: string[];
  violation?: boolean;
  essential?: boolean;
  inferred?: boolean;
}

export interface Edge {
  from: number;
  to: number;
  step?: number;
  text?: string;
  file?: string;
  line?: number;
  function?: string;
}

export interface Graph {
  states: { name: string; role?: "entry" | "goal" | "sink"; invariant?: string }[];
  edges: Edge[];
}

export interface Replay {
  outcome: Outcome;
  detail: string;
  chosen_values?: number;
  test?: { harness: string; script: string };
}

export interface TraceData {
  steps: Step[];
  memory: Memory;
  cause: number | null;
  input_rows: number[];
  is_excerpt: boolean;
  length: number;
  snippet: [line: number, text: string][];
  files: string[];
  stale_files: string[];
  representative: string | null;
  witnesses: string[];
  sparse_traces: number;
  lacks: string[];
  replay: Replay | null;
  graph: Graph | null;
}

export interface ExploredLine {
  file: string;
  line: number;
  function: string | null;
  text: string | null;
  condition: { text: string; is_one_way: boolean } | null;
}

export interface Gap {
  file: string;
  function: string;
  is_whole_function: boolean;
  lines: number[];
}

export interface ProofData {
  lines: ExploredLine[];
  invariants: Invariant[];
  annotations: Invariant[];
  invariants_follow: boolean;
  scopes: Scope[];
  gaps: Gap[];
  tells_gaps: boolean;
  files: string[];
  stale_files: string[];
  lacks: string[];
  graph: Graph | null;
}

export interface Tally {
  reached: number;
  total: number;
}

export type Ranges = [first: number, last: number][];

export interface CoveredFile {
  file: string;
  lines: Tally | null;
  earlier: Tally | null;
  code: Ranges;
  reached: Ranges;
  lost: number[];
  gained: number[];
  is_edited: boolean;
  functions: {
    name: string;
    line: number;
    is_reached: boolean;
    lines: Tally;
    earlier: Tally | null;
  }[];
}

export interface CoverageView {
  property: string | null;
  files: CoveredFile[];
}

/** What a route shows. */
export interface View {
  title: string;
  element: HTMLElement;
  /** Called once the element is in the page. */
  onShown?: () => void;
  /** Returns whether the key meant something. */
  onKey?: (key: string) => boolean;
}
