package dev.fleetgate.gateway.decisions.trial;

import com.google.common.base.CaseFormat;

/** What a trial counts. A request counts once in each phase in which it is sent. */
public enum TrialCount {
  /** Requests that were compared, as a policy that has changed is written for their kind. */
  REQUESTS,
  NEW_DENIALS,
  NEWLY_ALLOWED,
  CHANGED_MUTATIONS,
  /** A changed policy failed by its own fault. */
  ERRORS,
  /** A fact was unavailable, or the time for the comparison ran out. */
  UNDETERMINED,
  /** There was no room to compare them. */
  DROPPED,
  /** Stored objects that the audit evaluated. */
  AUDITED,
  /** Stored objects with a violation that only the new revision finds. */
  NEWLY_FLAGGED,
  /** Clusters whose audit could not see everything. */
  INCOMPLETE_AUDITS;

  /** Its name in JSON. */
  public String key() {
    return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name());
  }
}
