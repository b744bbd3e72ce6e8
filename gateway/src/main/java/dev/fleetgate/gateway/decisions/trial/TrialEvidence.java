package dev.fleetgate.gateway.decisions.trial;

import com.google.common.collect.Maps;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What one trial has found, in bounded space. Parts of it add up. For one thread at a time. */
public final class TrialEvidence {
  public static final int EXAMPLES_PER_COUNT = 20;
  private static final int MAX_POLICIES = 1000;
  private static final String TYPE = "type";

  private final Map<TrialCount, Long> counts = new EnumMap<>(TrialCount.class);
  private final List<Value> examples = new ArrayList<>();
  private final Map<String, PolicyCounts> policies = new TreeMap<>();

  /** The requests that a new or changed policy matched, and those that it could not judge. */
  private record PolicyCounts(boolean matched, long judged, long undetermined) {
    PolicyCounts plus(PolicyCounts other) {
      return new PolicyCounts(
          matched || other.matched, judged + other.judged, undetermined + other.undetermined);
    }
  }

  public long count(TrialCount type) {
    return counts.getOrDefault(type, 0L);
  }

  public void add(TrialCount type, long amount) {
    counts.merge(type, amount, Long::sum);
  }

  public void addExample(TrialCount type, MapValue example) {
    addExample(MapValue.builder().put(TYPE, type.key()).putAll(example).build());
  }

  /** One user who retries must not crowd out the others. */
  private void addExample(Value example) {
    List<Value> alike =
        examples.stream().filter(each -> each.at(TYPE).equals(example.at(TYPE))).toList();
    if (alike.size() < EXAMPLES_PER_COUNT
        && alike.stream().noneMatch(each -> subject(each).equals(subject(example)))) {
      examples.add(example);
    }
  }

  private static List<Value> subject(Value example) {
    return Stream.of("cluster", "user", "kind", "namespace", "name", "policy")
        .map(example::at)
        .toList();
  }

  /** With zeros, it only notes that the policy is new or changed. */
  public void addPolicy(String name, boolean matched, long judged, long undetermined) {
    if (policies.size() < MAX_POLICIES || policies.containsKey(name)) {
      policies.merge(name, new PolicyCounts(matched, judged, undetermined), PolicyCounts::plus);
    }
  }

  public void addAll(TrialEvidence other) {
    other.counts.forEach(this::add);
    other.examples.forEach(this::addExample);
    other.policies.forEach(
        (name, own) -> addPolicy(name, own.matched, own.judged, own.undetermined));
  }

  public boolean hasChangedPolicies() {
    return !policies.isEmpty();
  }

  /** The new or changed policies that no request has matched. */
  public List<String> unseenPolicies() {
    return List.copyOf(Maps.filterValues(policies, own -> !own.matched).keySet());
  }

  /** The policies that could not judge most of their requests. */
  public List<String> undeterminedPolicies() {
    return List.copyOf(Maps.filterValues(policies, own -> own.undetermined > own.judged).keySet());
  }

  public MapValue describeCounts() {
    MapValue.Builder json = MapValue.builder();
    Stream.of(TrialCount.values()).forEach(type -> json.put(type.key(), count(type)));
    return json.build();
  }

  public MapValue describe() {
    return MapValue.builder()
        .put("counts", describeCounts())
        .put(
            "changedPolicies",
            ListValue.from(
                policies.entrySet(),
                each ->
                    MapValue.builder()
                        .put("name", each.getKey())
                        .put("matched", each.getValue().matched)
                        .put("judged", each.getValue().judged)
                        .put("undetermined", each.getValue().undetermined)
                        .build()))
        .put("examples", ListValue.copyOf(examples))
        .build();
  }

  /** Reads what {@link #describe} wrote. */
  public static TrialEvidence read(Value json) {
    TrialEvidence evidence = new TrialEvidence();
    Stream.of(TrialCount.values())
        .forEach(type -> evidence.add(type, number(json.at("counts").at(type.key()))));
    for (Value policy : json.at("changedPolicies").items()) {
      evidence.addPolicy(
          policy.at("name").text(),
          policy.at("matched") == BoolValue.TRUE,
          number(policy.at("judged")),
          number(policy.at("undetermined")));
    }
    evidence.examples.addAll(json.at("examples").items());
    return evidence;
  }

  /** 0 for anything but an integer. */
  public static long number(Value value) {
    return value instanceof IntValue number ? number.value() : 0;
  }
}
