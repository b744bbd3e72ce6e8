package dev.fleetgate.policies.model.source;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shortens a list of problems for people to read. Errors are never left out. */
public final class RepeatedWarnings {
  private static final int MAX_UNGROUPED = 3;
  private static final int PLACES_SHOWN = 2;

  /** Names, list indexes and places, by which warnings of one cause differ. */
  private static final Pattern PARTICULARS =
      Pattern.compile("\"[^\"]*+\"|\\[\\d++]|(?<= at )\\S+:\\d++");

  private RepeatedWarnings() {}

  /** The first of many warnings with one cause stands for the rest, and says how many they are. */
  public static List<Problem> grouped(List<Problem> problems) {
    Map<Object, List<Problem>> byCause = new LinkedHashMap<>();
    problems.forEach(
        problem ->
            byCause.computeIfAbsent(causeOf(problem), any -> new ArrayList<>()).add(problem));
    return byCause.values().stream()
        .flatMap(alike -> alike.size() > MAX_UNGROUPED ? Stream.of(summary(alike)) : alike.stream())
        .sorted(Comparator.comparing(Problem::location))
        .toList();
  }

  private static Object causeOf(Problem problem) {
    return problem.isError() ? problem : PARTICULARS.matcher(problem.message()).replaceAll("");
  }

  private static Problem summary(List<Problem> alike) {
    Problem first = alike.get(0);
    String places =
        alike.subList(1, 1 + PLACES_SHOWN).stream()
            .map(problem -> problem.location().toString())
            .collect(Collectors.joining(", "));
    return new Problem(
        first.severity(),
        first.location(),
        "%s (and %d more like it: %s, ...)".formatted(first.message(), alike.size() - 1, places));
  }
}
