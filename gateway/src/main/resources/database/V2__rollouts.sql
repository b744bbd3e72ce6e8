-- One for each policy set with a rollout. A tenant's set never shares a row with a fleet's.
CREATE TABLE rollouts (
  set_key TEXT PRIMARY KEY,
  -- JSON, with the counts of the running trial.
  state TEXT NOT NULL,
  -- A gateway has the set without a rollout, so the state may no longer be what is in force.
  removed INTEGER NOT NULL
);

-- The files of each revision that a rollout has in force or on trial, without Secrets' values.
CREATE TABLE rollout_revisions (
  set_key TEXT NOT NULL,
  digest TEXT NOT NULL,
  files TEXT NOT NULL,
  PRIMARY KEY (set_key, digest)
);

CREATE TABLE rollout_steps (
  policy_set TEXT NOT NULL,
  id BIGINT NOT NULL,
  taken BIGINT NOT NULL,
  step TEXT NOT NULL,
  revision TEXT NOT NULL,
  -- Counted from 1; 0 for a step that is about no single stage.
  stage INTEGER NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (policy_set, id)
);
