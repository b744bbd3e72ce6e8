package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evidence;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.RuleOutcome;
import dev.fleetgate.policies.spi.policy.Tracer;
import dev.fleetgate.policies.spi.policy.Violation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What happened to one policy in an {@link EvaluationTrace}. It is filled on one thread, and then
 * only read.
 */
public final class PolicyTrace implements Tracer {
  /** How far the request got with the policy. */
  public enum Stage {
    NOT_RUN,
    NOT_MATCHED,
    MATCHED
  }

  private final ScopedPolicy<?> source;
  private final List<PolicyResult> results = new ArrayList<>();
  private final Map<FactKey, Fact> facts = new LinkedHashMap<>();
  private final Set<String> paths = new LinkedHashSet<>();
  private final IdentityHashMap<Violation, Location> checks = new IdentityHashMap<>(2);
  private final Map<String, RuleOutcome> rules = new LinkedHashMap<>();
  private final Evidence evidence = new Evidence();
  private Stage stage = Stage.NOT_MATCHED;
  private @Nullable String why;
  private @Nullable Location ignored;
  private ScopedPolicy.@Nullable ScopedExemption exemption;

  PolicyTrace(ScopedPolicy<?> source) {
    this.source = source;
  }

  public ScopedPolicy<?> source() {
    return source;
  }

  public Stage stage() {
    return stage;
  }

  /** What kept it from running or matching; null if it matched, or could not tell. */
  public @Nullable String why() {
    return stage == Stage.MATCHED ? null : why;
  }

  /** The first check whose error the failure policy let pass. */
  public @Nullable Location ignoredError() {
    return ignored;
  }

  /** Its share of the decision's results. */
  public List<PolicyResult> results() {
    return Collections.unmodifiableList(results);
  }

  /** With those read to tell whether an exemption applies. */
  public Map<FactKey, Fact> facts() {
    return Collections.unmodifiableMap(facts);
  }

  /** The JSON pointers that it changed, or would have, in all rounds. */
  public Set<String> paths() {
    return Collections.unmodifiableSet(paths);
  }

  public ScopedPolicy.@Nullable ScopedExemption exemption() {
    return exemption;
  }

  /** The exemption that lifts it, or else one that the policy applied itself. */
  public ScopedPolicy.@Nullable ScopedExemption exemptionUsed() {
    for (PolicyResult result : results) {
      if (result instanceof PolicyResult.Exempted exempted) {
        return exempted.by();
      }
    }
    return exemption;
  }

  /** By name, for a dialect whose policies have rules. An exemption does not show here. */
  public Map<String, RuleOutcome> rules() {
    return Collections.unmodifiableMap(rules);
  }

  /** The narrowest place known for one of its findings. */
  public Location check(Finding finding) {
    return checks.getOrDefault(finding.violation(), finding.check());
  }

  @Override
  public boolean wanted() {
    return true;
  }

  @Override
  public void matched() {
    stage = Stage.MATCHED;
  }

  @Override
  public void excluded(String rule) {
    why = why == null ? rule : why;
  }

  @Override
  public void ignored(Location check) {
    matched();
    ignored = ignored == null ? check : ignored;
  }

  @Override
  public void rule(String name, RuleOutcome outcome) {
    rules.putIfAbsent(name, outcome);
  }

  @Override
  public void raised(Violation violation, Location check) {
    checks.put(violation, check);
  }

  @Override
  public Evidence evidence() {
    return evidence;
  }

  void notRun(String reason) {
    stage = Stage.NOT_RUN;
    why = reason;
  }

  void add(PolicyResult result) {
    results.add(result);
  }

  void read(FactKey key, Fact fact) {
    facts.putIfAbsent(key, fact);
  }

  void changed(ListValue patch) {
    patch.items().forEach(operation -> paths.add(operation.at("path").text()));
  }

  void exempted(ScopedPolicy.ScopedExemption by) {
    exemption = by;
  }
}
