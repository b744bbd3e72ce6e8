package dev.fleetgate.gateway.deploy;

import com.google.common.base.Splitter;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The PromQL of the dashboard and the alerts, and what of it a gateway's metrics lack. */
final class Queries {
  static final String ALERTS = "config/chart/monitoring/alerts.yaml";
  private static final Pattern SERIES =
      Pattern.compile("\\b((?:fleetgate|jvm)_\\w+)(?:\\{([^}]*)})?");
  private static final Pattern MATCHER = Pattern.compile("(\\w+)(=~|!~|!=|=)\"([^\"]*)\"");
  private static final Pattern GROUPING =
      Pattern.compile("(?:by \\(|label_values\\(\\w+, )([^)]*)\\)");
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{ ?(?:\\$labels\\.)?(\\w+) ?}}");

  /** Prometheus adds these as it scrapes. */
  private static final Set<String> OF_TARGET = Set.of("job", "instance", "namespace", "shard");

  /** A scrape shows only some of the values that these can have. */
  private static final Set<String> OPEN = Set.of("cluster", "state");

  /** The text is its legend or its annotations. */
  record Query(String expression, String text) {}

  private Queries() {}

  static List<Query> all() throws IOException {
    List<Query> queries = new ArrayList<>();
    JsonNode dashboard = Programs.document("config/chart/monitoring/dashboard.json");
    dashboard.findParents("expr").forEach(target -> queries.add(query(target, "legendFormat")));
    dashboard.findValuesAsString("query").forEach(variable -> queries.add(new Query(variable, "")));
    Programs.document(ALERTS)
        .findParents("expr")
        .forEach(rule -> queries.add(query(rule, "annotations")));
    return queries;
  }

  private static Query query(JsonNode parent, String text) {
    return new Query(parent.path("expr").asString(), parent.path(text).toString());
  }

  static List<String> missingFrom(String scrape, List<Query> queries) {
    Map<String, SetMultimap<String, String>> exported = new HashMap<>();
    for (String line : scrape.lines().filter(each -> !each.startsWith("#")).toList()) {
      for (MatchResult series : SERIES.matcher(line).results().limit(1).toList()) {
        SetMultimap<String, String> labels =
            exported.computeIfAbsent(series.group(1), unused -> HashMultimap.create());
        matchers(series).forEach(label -> labels.put(label.group(1), label.group(3)));
      }
    }
    return queries.stream().flatMap(query -> missing(query, exported).stream()).distinct().toList();
  }

  private static List<String> missing(
      Query query, Map<String, SetMultimap<String, String>> exported) {
    List<String> missing = new ArrayList<>();
    Set<String> available = new HashSet<>(OF_TARGET);
    for (MatchResult series : SERIES.matcher(query.expression).results().toList()) {
      SetMultimap<String, String> labels = exported.get(series.group(1));
      if (labels == null) {
        return List.of(series.group(1));
      }
      available.addAll(labels.keySet());
      matchers(series).stream()
          .filter(
              matcher ->
                  !OF_TARGET.contains(matcher.group(1))
                      && !finds(matcher, labels.get(matcher.group(1))))
          .forEach(matcher -> missing.add(series.group(1) + " " + matcher.group()));
    }
    Stream.concat(
            GROUPING.matcher(query.expression).results(), PLACEHOLDER.matcher(query.text).results())
        .flatMap(labels -> Splitter.on(", ").splitToStream(labels.group(1)))
        .filter(label -> !available.contains(label))
        .forEach(label -> missing.add(label + " in " + query.expression));
    return missing;
  }

  private static boolean finds(MatchResult matcher, Set<String> values) {
    return values.stream()
        .anyMatch(value -> OPEN.contains(matcher.group(1)) || value.matches(matcher.group(3)));
  }

  private static List<MatchResult> matchers(MatchResult series) {
    return series.group(2) == null
        ? List.of()
        : MATCHER.matcher(series.group(2)).results().toList();
  }
}
