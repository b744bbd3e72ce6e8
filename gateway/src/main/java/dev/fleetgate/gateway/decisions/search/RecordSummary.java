package dev.fleetgate.gateway.decisions.search;

import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Texts;
import java.util.Comparator;
import java.util.List;

/** What a list shows of a record. */
final class RecordSummary {
  private static final int MAX_MESSAGE_LENGTH = 1024;
  private static final List<String> MEMBERS =
      List.of(
          "uid",
          "recorded",
          "time",
          "cluster",
          "route",
          "operation",
          "kind",
          "subResource",
          "namespace",
          "name",
          "user",
          "dryRun",
          "verdict",
          "allowed",
          "observe",
          "code");

  private RecordSummary() {}

  static MapValue of(MapValue head) {
    MapValue.Builder summary = MapValue.builder();
    MEMBERS.stream()
        .filter(member -> !head.at(member).isNull())
        .forEach(member -> summary.put(member, head.at(member)));
    return summary
        .putUnlessEmpty("message", Texts.cut(head.at("message").text(), MAX_MESSAGE_LENGTH))
        .put("effects", ofResults(head, "effect"))
        .put("policies", ofResults(head, "policy"))
        .put("findings", findings(head))
        .build();
  }

  private static ListValue ofResults(MapValue head, String member) {
    return ListValue.copyOf(
        head.at("results").items().stream().map(result -> result.at(member)).distinct().toList());
  }

  /** Each policy with each effect that it had, the gravest first. */
  private static ListValue findings(MapValue head) {
    return ListValue.copyOf(
        head.at("results").items().stream()
            .sorted(
                Comparator.comparingInt(
                    result -> DecisionRecord.GRAVEST_FIRST.indexOf(result.at("effect").text())))
            .map(
                result ->
                    MapValue.builder()
                        .put("set", result.at("set"))
                        .put("policy", result.at("policy"))
                        .put("effect", result.at("effect"))
                        .build())
            .distinct()
            .toList());
  }
}
