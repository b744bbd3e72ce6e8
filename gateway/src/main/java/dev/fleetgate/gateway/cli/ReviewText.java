package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.cli.review.ObjectCounts;
import dev.fleetgate.gateway.cli.review.ReviewReport;
import dev.fleetgate.gateway.cli.review.ReviewResult;
import dev.fleetgate.policies.engine.PolicyResult;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes the report of {@code review} for a person. */
final class ReviewText {
  private final ReviewReport report;
  private final PrintWriter out;

  private ReviewText(ReviewReport report, PrintWriter out) {
    this.report = report;
    this.out = out;
  }

  static void write(ReviewReport report, Writer out) {
    new ReviewText(report, new PrintWriter(out)).write();
  }

  private void write() {
    report.rows().forEach(this::write);
    if (report.compared() || report.rows().size() > 1) {
      writePolicies();
      print("");
      writeTotals();
    }
  }

  private void write(ReviewReport.Row row) {
    String subject = row.subject().location() + ": " + row.subject() + ": ";
    Map<List<Object>, List<ReviewReport.Variant>> alike = new LinkedHashMap<>();
    for (ReviewReport.Variant variant : row.variants()) {
      ReviewResult result = variant.result();
      alike
          .computeIfAbsent(List.of(result.answer(), result.details()), unused -> new ArrayList<>())
          .add(variant);
    }
    if (alike.size() == 1) {
      write(subject, row.variants(), "  ");
    } else {
      print(subject + "differs");
      alike.values().forEach(variants -> write("  ", variants, "    "));
    }
  }

  /** The variants differ at most in their operation and their patch. */
  private void write(String head, List<ReviewReport.Variant> variants, String indent) {
    Map<String, List<String>> byVerdict = new LinkedHashMap<>();
    variants.forEach(
        variant ->
            byVerdict
                .computeIfAbsent(variant.result().verdict(), unused -> new ArrayList<>())
                .addAll(variant.clusters()));
    print(
        byVerdict.entrySet().stream()
            .map(
                each ->
                    each.getKey()
                        + (report.compared() ? " in " + report.nameOf(each.getValue()) : ""))
            .collect(Collectors.joining("; ", head, "")));
    variants.get(0).result().details().forEach(line -> print(indent + line));
  }

  private void writePolicies() {
    List<ReviewReport.PolicyCounts> policies = report.byPolicy();
    if (policies.isEmpty()) {
      return;
    }
    Set<PolicyResult.Effect> effects = EnumSet.noneOf(PolicyResult.Effect.class);
    policies.forEach(policy -> effects.addAll(policy.objects().keySet()));
    TextTable table = new TextTable(cells("SET", "POLICY", effects.stream().map(Enum::name)));
    for (ReviewReport.PolicyCounts policy : policies) {
      Stream<String> counts =
          effects.stream().map(effect -> policy.objects().getOrDefault(effect, 0).toString());
      table.add(cells(policy.set(), policy.policy(), counts));
    }
    print("");
    table.lines().forEach(this::print);
  }

  private static String[] cells(String set, String policy, Stream<String> rest) {
    return Stream.concat(Stream.of(set, policy), rest).toArray(String[]::new);
  }

  private void writeTotals() {
    if (!report.compared()) {
      print(report.clusters().get(0).counts().toString());
      return;
    }
    Map<ObjectCounts, List<String>> alike = new LinkedHashMap<>();
    for (ReviewReport.ClusterOutcome cluster : report.judged()) {
      alike.computeIfAbsent(cluster.counts(), unused -> new ArrayList<>()).add(cluster.name());
    }
    alike.forEach((counts, names) -> print(report.nameOf(names) + ": " + counts));
    report.clusters().stream()
        .filter(ReviewReport.ClusterOutcome::failed)
        .forEach(cluster -> print(cluster.name() + ": not judged, as it could not be read"));
  }

  private void print(String line) {
    out.println(TerminalEscaper.printable(line));
  }
}
