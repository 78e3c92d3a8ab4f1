// What the API answers, as far as the console reads it. CSNs and row values are text.

declare const Chart: typeof import("chart.js").Chart;

interface Session {
  name: string;
  role: "admin" | "reader";
  version: string;
}

type Health =
  "ok" | "starting" | "different" | "lagging" | "waiting" | "stopped" | "abended" | "unknown";

interface FlowNode {
  id: string;
  kind: "source" | "extract" | "trail" | "pump" | "replicat" | "target" | "remote";
  name: string;
  health: Health;
  why: string;
  bytes?: number;
  browsable?: boolean;
}

interface GroupNode extends FlowNode {
  status: "RUNNING" | "STARTING" | "STOPPED" | "ABENDED";
  task: boolean;
  description: string;
  lag_seconds: number;
  seconds_since_checkpoint: number;
  csn: string | null;
  started: string | null;
  /** Counts its starts. */
  run: number;
  backlog_bytes?: number;
  differing_tables?: number;
}

interface FlowLink {
  from: string;
  to: string;
  health: Health;
}

interface Flow {
  taken: string;
  nodes: FlowNode[];
  links: FlowLink[];
}

interface Samples {
  group: string;
  times: number[];
  lag_seconds: (number | null)[];
  operations_per_second: (number | null)[];
}

type CountName =
  | "operations" | "inserts" | "updates" | "deletes" | "truncates" | "ddl"
  | "discards" | "ignores" | "exceptions" | "collisions" | "conflicts";

interface TableCounts extends Record<CountName, number> {
  source: string;
  target: string;
  trail: string;
  mode: "folded" | "ordered" | null;
  mode_reason: string;
}

interface LoadedTable {
  table: string;
  phase: string;
  rows: number;
  expected_rows: number;
  bytes: number;
}

interface Load {
  state: "running" | "done" | "interrupted";
  started: string;
  updated: string;
  tables: LoadedTable[];
}

interface Tables {
  since: string | null;
  totals: Record<CountName, number>;
  tables: TableCounts[];
  load: Load | null;
  held: string;
}

/** A value is null for SQL's NULL, and absent if it was not logged. */
interface ChangedColumn {
  name: string;
  key: boolean;
  before?: string | null;
  after?: string | null;
  changed: boolean;
  cut?: true;
}

interface Change {
  table: string;
  operation: string;
  csn: string;
  commit_time: string | null;
  sequence: number;
  rba: number;
  user?: string;
  statement?: string;
  columns: ChangedColumn[];
}

interface FailedTransaction {
  csn: string;
  commit_time: string | null;
  changes: number;
  changes_applied: number;
  complete: boolean;
  tables: { table: string; changes: number }[];
  discard_file: string;
}

interface Failure {
  time: string | null;
  summary: string;
  where: string;
  remedy: string;
  can_retry: boolean;
  can_skip: boolean;
  transaction?: FailedTransaction;
  change?: { table: string; operation: string };
  cause?: string;
  /** Why the transaction could not be read. */
  detail?: string;
  row?: Change;
}

type Finding = "equal" | "repaired" | "different" | "unknown";

interface Difference {
  kind: "missing" | "extra" | "changed";
  key: string;
  columns: { name: string; source: string; target: string }[];
}

interface VerifyError {
  code: string;
  cause?: string;
  remedy?: string;
}

type VerifiedCount = "rows" | "missing" | "extra" | "changed" | "in_flight" | "doubtful";

interface VerifiedTable extends Record<VerifiedCount, number> {
  target: string;
  time: string;
  finding: Finding;
  left_out: Record<string, string>;
  error?: VerifyError;
  notes?: string[];
  examples?: Difference[];
}

interface Verification {
  time: string;
  finding: Finding;
  error?: VerifyError;
  tables: VerifiedTable[];
}

interface TrailTable {
  table: string;
  key: string[];
  columns: string[];
}

interface RowHistory {
  changes: Change[];
  next: string | null;
  scanned_bytes: number;
  total_bytes: number;
}

interface CheckFinding {
  severity: "error" | "unbuilt" | "note";
  file: string;
  line: number;
  column: number;
  message: string;
  remedy: string;
}

interface ParameterFile {
  file: string;
  text: string;
  ok: boolean;
  findings: CheckFinding[];
}

interface Message {
  severity: "info" | "warning";
  text: string;
}

/** What each page is given. */
interface Visit {
  isAdmin: boolean;
  query: URLSearchParams;
  /** Aborts when the user leaves the page. */
  signal: AbortSignal;
  /** Calls `listener` with the latest flow, and with each later one. */
  onFlow(listener: (flow: Flow) => void): void;
  /** Asks for the flow at once. */
  refresh(): void;
}

interface Page {
  title: string;
  content: import("./lib/dom.js").Child[];
}
