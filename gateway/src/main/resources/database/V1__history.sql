-- The same statements run on SQLite and PostgreSQL. A time is in milliseconds since 1970.

-- One for each start of a gateway.
CREATE TABLE runs (
  id BIGINT PRIMARY KEY,
  -- The same for the replicas of one shard, and across their restarts.
  gateway TEXT NOT NULL,
  replica TEXT NOT NULL,
  -- The number of the last write that was applied, so that a retry is applied once.
  last_write BIGINT NOT NULL,
  -- All that the run saw before this time is stored, or is named by a gap.
  heartbeat BIGINT NOT NULL,
  stopped INTEGER NOT NULL,
  -- When another run noticed that this one had gone without stopping.
  presumed_dead BIGINT
);

-- Something that held for a time, as one run saw it. Without an end, it held up to the heartbeat.
CREATE TABLE spans (
  run BIGINT NOT NULL,
  id BIGINT NOT NULL,
  type TEXT NOT NULL,
  -- Empty if it concerns all of the run's clusters.
  cluster TEXT NOT NULL,
  policy_set TEXT NOT NULL,
  name TEXT NOT NULL,
  detail TEXT NOT NULL,
  started BIGINT NOT NULL,
  ended BIGINT,
  PRIMARY KEY (run, id)
);
CREATE INDEX spans_by_cluster ON spans (cluster, type);

CREATE TABLE clusters (
  name TEXT PRIMARY KEY,
  -- The gateway that served it last.
  gateway TEXT NOT NULL,
  first_served BIGINT NOT NULL,
  removed BIGINT,
  first_audited BIGINT,
  -- The start of the audit that the violations stand at, and a hash of all that it saw.
  audited BIGINT,
  digest BIGINT,
  last_violation BIGINT NOT NULL
);

-- One row. What ended before this time may have been deleted, by a gateway with any retention.
CREATE TABLE retention (deleted_before BIGINT NOT NULL);
INSERT INTO retention VALUES (0);

-- Consecutive audits with the same coverage share a row.
CREATE TABLE audits (
  cluster TEXT NOT NULL,
  first_at BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  -- When an audit with another coverage followed.
  ended BIGINT,
  audits BIGINT NOT NULL,
  complete INTEGER NOT NULL,
  coverage_hash BIGINT NOT NULL,
  -- These are of the last audit.
  coverage TEXT NOT NULL,
  objects BIGINT NOT NULL,
  violations BIGINT NOT NULL,
  PRIMARY KEY (cluster, first_at)
);

-- A finding that an exemption lifted has the action 'exempted'.
CREATE TABLE violations (
  cluster TEXT NOT NULL,
  id BIGINT NOT NULL,
  -- A hash of the policy and the object.
  subject BIGINT NOT NULL,
  policy_set TEXT NOT NULL,
  policy TEXT NOT NULL,
  action TEXT NOT NULL,
  api_version TEXT NOT NULL,
  kind TEXT NOT NULL,
  namespace TEXT NOT NULL,
  name TEXT NOT NULL,
  message TEXT NOT NULL,
  exemption_set TEXT NOT NULL,
  exemption TEXT NOT NULL,
  -- A hash of the gateway whose audit saw it first.
  gateway BIGINT NOT NULL,
  first_seen BIGINT NOT NULL,
  ended BIGINT,
  resolution TEXT,
  PRIMARY KEY (cluster, id)
);
CREATE INDEX violations_by_subject ON violations (cluster, subject, ended);
CREATE INDEX violations_by_end ON violations (ended) WHERE ended IS NOT NULL;
-- It holds no name, as PostgreSQL refuses a long one in an index.
CREATE INDEX violations_exempted ON violations (cluster, first_seen) WHERE exemption <> '';

-- Reviews in which a policy had an effect.
CREATE TABLE policy_hits (
  hour BIGINT NOT NULL,
  cluster TEXT NOT NULL,
  namespace TEXT NOT NULL,
  policy_set TEXT NOT NULL,
  policy TEXT NOT NULL,
  effect TEXT NOT NULL,
  hits BIGINT NOT NULL,
  PRIMARY KEY (hour, cluster, namespace, policy_set, policy, effect)
);

-- Reviews in which an exemption lifted a result: of one policy, or of any if the policy is empty.
CREATE TABLE exemption_hits (
  hour BIGINT NOT NULL,
  cluster TEXT NOT NULL,
  namespace TEXT NOT NULL,
  exemption_set TEXT NOT NULL,
  exemption TEXT NOT NULL,
  policy TEXT NOT NULL,
  hits BIGINT NOT NULL,
  PRIMARY KEY (hour, cluster, namespace, exemption_set, exemption, policy)
);
