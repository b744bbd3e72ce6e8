package dev.fleetgate.gateway.history.report;

import com.google.common.base.CaseFormat;
import com.google.common.base.CharMatcher;
import dev.fleetgate.gateway.database.DatabaseException;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import java.io.IOException;
import java.io.Writer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;

/** Writes a report for people: a line for each row, and a count at the end of each section. */
final class ReportText {
  private ReportText() {}

  static void write(HistoryReader history, List<ReportSection> sections, Writer out)
      throws DatabaseException, IOException {
    line(
        out,
        "From "
            + seconds(history.heading(), "from")
            + " to "
            + seconds(history.heading(), "to")
            + ".");
    for (String note : history.notes()) {
      line(out, note);
    }
    for (ReportSection section : sections) {
      line(out, "");
      line(out, CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, section.name()));
      long count = history.forEach(section, row -> line(out, "  " + describe(section, row)));
      line(out, count == 0 ? "  none" : "  " + count + " in all");
    }
  }

  /** Text from objects must not control a terminal. */
  private static void line(Writer out, String text) throws IOException {
    out.write(CharMatcher.javaIsoControl().replaceFrom(text, ' ') + "\n");
  }

  private static String describe(ReportSection section, MapValue row) {
    return switch (section) {
      case VIOLATIONS -> violation(row);
      case EXEMPTIONS -> exemption(row);
      case GAPS -> row.at("cluster").text() + "  " + period(row) + "  " + row.at("cause").text();
      case POLICIES -> cells(row, "%s:%s  %s  %s", "set", "policy", "effect", "hits");
      case AUDITS ->
          row.at("cluster").text()
              + "  "
              + period(row)
              + cells(
                  row,
                  "  audits: %s, complete: %s, objects: %s, violations: %s",
                  "audits",
                  "complete",
                  "objects",
                  "violations");
      case REVISIONS ->
          cells(row, "%s  %s  %s (%s)  ", "cluster", "set", "revision", "mode") + period(row);
      case ROLLOUTS ->
          seconds(row, "time")
              + cells(row, "  %s  %s  %s", "set", "revision", "step")
              + (row.at("stage").isNull() ? "" : cells(row, " in stage %s", "stage"))
              + "  "
              + row.at("detail").text();
      case CLUSTERS ->
          row.at("cluster").text()
              + time(row, "  served since ", "firstServed")
              + time(row, ", last audited ", "lastAudit")
              + time(row, ", removed ", "removed");
    };
  }

  private static String violation(MapValue row) {
    String namespace = row.at("namespace").text();
    String resolution = row.at("resolution").text();
    return cells(row, "%s  %s  %s:%s  %s ", "cluster", "action", "set", "policy", "kind")
        + (namespace.isEmpty() ? "" : namespace + "/")
        + row.at("name").text()
        + time(row, "  first seen ", "firstSeen")
        + time(row, ", resolved ", "resolved")
        + time(row, ", untracked since ", "untracked")
        + (resolution.isEmpty() ? ", open" : " (" + resolution + ")")
        + "  "
        + row.at("message").text();
  }

  private static String exemption(MapValue row) {
    String owner = row.at("owner").text();
    return cells(row, "%s:%s  hits: %s, in audits: %s  ", "set", "name", "hits", "auditHits")
        + period(row)
        + time(row, row.at("expired") == BoolValue.TRUE ? ", expired " : ", expires ", "expires")
        + (owner.isEmpty() ? "" : ", owner " + owner)
        + "  "
        + row.at("reason").text();
  }

  private static String period(MapValue row) {
    boolean ongoing = row.at("to").isNull() || row.at("ongoing") == BoolValue.TRUE;
    return ongoing ? time(row, "since ", "from") : seconds(row, "from") + time(row, " to ", "to");
  }

  private static String cells(MapValue row, String format, String... names) {
    return format.formatted(
        Stream.of(names).map(name -> ReportFormat.cell(row.at(name))).toArray());
  }

  /** Empty if the row has no such time. */
  private static String time(MapValue row, String label, String name) {
    return row.at(name).text().isEmpty() ? "" : label + seconds(row, name);
  }

  private static String seconds(MapValue row, String name) {
    return Instant.parse(row.at(name).text()).truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
