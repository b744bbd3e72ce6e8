// The answers of the admin port, as docs/api.md describes them.

export type Counts = Record<string, number>;
export type Place = { file: string; line: number };
export type Problem = Partial<Place> & { message: string };
export type Merged = { replicas?: { url: string; self?: boolean; ok: boolean; error?: string }[] };

export type Cache = {
  apiVersion: string;
  kind: string;
  state: string;
  objects: number;
  detail?: string;
  set?: string;
  fix?: string;
};
export type Cluster = {
  name: string;
  labels: Record<string, string>;
  type: string;
  origin?: string;
  agents?: number;
  error?: string;
  fileErrors?: (Problem & { part: "auth" | "source" | "agent"; lastGoodInUse: boolean })[];
  token?: { state: "ok" | "failing"; issued: string; expires: string; detail?: string; fix?: string };
  missingPermissions?: string[];
  failurePolicy: string;
  observe: boolean;
  policySets: string[];
  unavailablePolicySets: string[];
  stagedPolicySets: { name: string; revision?: string }[];
  pendingPolicySets: { name: string; revision?: string }[];
  policies: number;
  caches: Cache[];
  registration?: { state: string; detail?: string };
  native?: { state: string; detail?: string };
};
export type NativePolicies = {
  state: string;
  policies: { set: string; policy: string; survivesOutage: boolean; enforcedBy: string; reason?: string }[];
};
export type PolicySet = {
  name: string;
  tenant: boolean;
  state: "current" | "pending" | "staged" | "stale" | "unavailable" | "refused";
  revision?: string;
  errors: Problem[];
  git?: { url: string; ref: string; up: boolean; commit?: string; fetchedAt?: string; error?: string };
};
export type Status = {
  config: {
    valid: boolean;
    refused: boolean;
    revision: string;
    loadedAt: string;
    errors: Problem[];
    warnings: Problem[];
    withoutEffect: Problem[];
  };
  rbac: { fix?: string };
  removedClusters: { name: string; judged: boolean; fix: string }[];
  policySets: PolicySet[];
  sources: { source: string; up: boolean; problems: string[] }[];
  clusters: Cluster[];
};

export type Series = {
  requests: number[];
  denials: number[];
  unavailable: number[];
  observed: number[];
  refused: number[];
  lastCallRefusedWith?: number;
};
export type Traffic = Merged & {
  step: number;
  start: string;
  countedFrom: string;
  now: string;
  clusters: (Series & { name: string })[];
  total: Series;
};

export type Heading = {
  uid: string;
  recorded: string;
  time: string;
  cluster: string;
  route: string;
  operation: string;
  kind: string;
  subResource?: string;
  namespace?: string;
  name?: string;
  user?: string;
  dryRun: boolean;
  verdict: string;
  allowed: boolean;
  observe: boolean;
  code?: number;
  message?: string;
};
export type Summary = Heading & { findings?: { set: string; policy: string; effect: string }[] };
export type Decisions = Merged & {
  recording: "none" | "denied" | "all";
  sample: number;
  dropped: { count: number; last?: string };
  decisions: Summary[];
  continue?: string;
  latest?: string;
  problems?: string[];
};

export type Finding = { effect: string; message?: string; check?: Place };
export type Shown = { value?: unknown; excerpt?: string; absent?: boolean; withheld?: boolean };
export type Check = Place & {
  source?: string;
  param?: string;
  values?: (Shown & { path: string })[];
  moreValues?: number;
  valuesWithheld?: boolean;
};
export type Definition = { name: string; file: string; line?: number; text: string };
export type Explained = {
  set: string;
  policy: string;
  outcome: string;
  mode?: string;
  location?: Place;
  why?: string;
  findings?: Finding[];
  moreFindings?: number;
  checks?: Check[];
  params?: (Shown & { name: string })[];
  definitions?: Definition[];
  paths?: string[];
  facts?: string[];
  exemption?: Partial<Place> & { name: string; reason?: string; owner?: string; expires?: string };
};
export type Fact = { fact: string; from: string; state: string; value?: unknown; cause?: string };
export type Decision = Heading & {
  revision: string;
  policySets?: { name: string; revision?: string }[];
  redacted: boolean;
  patch?: unknown;
  facts: Fact[];
  results: (Finding & { set: string; policy: string })[];
  request: {
    subResource?: string;
    object?: { metadata?: { generateName?: string } };
    oldObject?: unknown;
    userInfo?: { groups?: string[] };
  };
  explanation?: { policies: Explained[]; observedPatch?: unknown };
  explanationError?: string;
};

export type Totals = {
  set: string;
  policy: string;
  coverage: string;
  note?: string;
  violations: number;
  actions: Counts;
  exempted: number;
};
export type Audit = {
  name: string;
  state: "audited" | "pending" | "elsewhere" | "blocked";
  complete: boolean;
  running: boolean;
  cause?: string;
  auditedBy?: { replica: string; url?: string };
  finished?: string;
  revision?: string;
  outdated?: string;
  objects?: number;
  orphans?: number;
  totalViolations?: number;
  skipped?: { resource: string; reason: string }[];
  unpublished?: string[];
  policies?: Totals[];
};
export type Violation = {
  policy: string;
  action: string;
  kind: string;
  namespace?: string;
  name: string;
  message: string;
};
export type Audits = Merged & {
  enabled: boolean;
  truncated?: boolean;
  matching?: number;
  clusters: Audit[];
  violations: Violation[];
};

export type Policy = {
  set: string;
  policy: string;
  mode: string;
  action: string;
  clusters: number;
  observingClusters: number;
  hits: Counts;
  observed: Counts;
};
export type Exemption = Place & {
  set: string;
  name: string;
  policies: string[];
  reason?: string;
  owner?: string;
  expires?: string;
  scope: Record<string, string | string[]>;
  conditional: boolean;
  conditions: Record<string, unknown>;
  expired: boolean;
  hits: number;
  audited?: number;
};
export type Policies = Merged & { policies: Policy[]; exemptions: Exemption[] };

export type Database = {
  shared: boolean;
  state: "pending" | "up" | "down";
  since: string;
  cause?: string;
  queuedWrites: number;
  retentionDays: number;
};
export type Period = { from: string; to: string; recordedSince?: string; notes: string[] };
export type Point = {
  time: string;
  open: number;
  opened: number;
  resolved: number;
  untracked: number;
  clustersWithGaps: number;
  hits?: Counts;
};
export type Trend = Period & { step: "hour" | "day"; points: Point[] };
export type Terms = Pick<Exemption, "policies" | "reason" | "owner" | "expires" | "scope"> & {
  conditions?: Record<string, unknown>;
  from: string;
  to?: string;
};
export type HistoryRows = {
  violations: Violation & {
    cluster: string;
    set: string;
    firstSeen: string;
    resolved?: string;
    untracked?: string;
    resolution?: string;
    exemption?: string;
  };
  exemptions: Terms & {
    set: string;
    name: string;
    expired: boolean;
    hits: number;
    auditHits: number;
    versions?: Terms[];
  };
  gaps: { cluster: string; from: string; to: string; cause: string; type: string; ongoing: boolean };
  policies: { set: string; policy: string; effect: string; hits: number };
  revisions: { cluster: string; set: string; revision: string; mode: string; from: string; to?: string };
};
export type HistoryPage<List extends keyof HistoryRows> = Period & { continue?: string; rows: HistoryRows[List][] };

export interface RolloutStage {
  stage: number;
  clusterSelector: string;
  clusters: number;
  trialSeconds: number;
  revision: string;
  state: string;
  result?: string;
}

export interface TrialExample {
  type: string;
  cluster: string;
  user?: string;
  operation?: string;
  kind?: string;
  namespace?: string;
  name?: string;
  policy?: string;
  message?: string;
}

export interface Rollout {
  set: string;
  state: string;
  revision?: string;
  since?: string;
  cause?: string;
  paused?: string;
  notes?: string[];
  stages?: RolloutStage[];
  trial?: { stage: number; observedSeconds: number; counts: Record<string, number>; examples: TrialExample[] };
}
