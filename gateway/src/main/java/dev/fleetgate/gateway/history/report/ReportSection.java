package dev.fleetgate.gateway.history.report;

import com.google.common.base.Splitter;
import java.util.List;

/** The lists of a report, and their columns in CSV. */
public enum ReportSection {
  VIOLATIONS(
      "cluster set policy action apiVersion kind namespace name message firstSeen resolved resolution untracked exemption"),
  EXEMPTIONS(
      "set name reason owner expires expired hits auditHits from to policies scope conditions"),
  GAPS("cluster from to cause type ongoing"),
  POLICIES("set policy effect hits"),
  AUDITS("cluster from to audits complete objects violations orphans skipped policies"),
  REVISIONS("cluster set revision mode from to"),
  ROLLOUTS("time set step revision stage detail"),
  CLUSTERS("cluster firstServed lastAudit removed");

  /** What text and CSV show unless sections are named. */
  public static final List<ReportSection> MAIN = List.of(VIOLATIONS, EXEMPTIONS, GAPS);

  private final String columns;

  ReportSection(String columns) {
    this.columns = columns;
  }

  List<String> columns() {
    return Splitter.on(' ').splitToList(columns);
  }
}
