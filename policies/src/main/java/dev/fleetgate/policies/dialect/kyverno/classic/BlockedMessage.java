package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.YamlEmitter;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Words the denials of all classic validate rules as Kyverno's webhook does. */
enum BlockedMessage implements DenialFormat {
  FORMAT;

  /** Kyverno gives neither a code nor a reason, and the API server then answers with this. */
  static final Status STATUS = new Status(400, "");

  @Override
  public String message(AdmissionRequest request, List<Denial> denials) {
    Map<String, Map<String, String>> byPolicy = new TreeMap<>(YamlEmitter::compareKeys);
    for (Denial denial : denials) {
      RuleHead rule = Objects.requireNonNull(LinkedRule.of(denial.policy())).head();
      // Two policy sets can each have a rule of these names.
      byPolicy
          .computeIfAbsent(rule.policy().name(), unused -> new TreeMap<>(YamlEmitter::compareKeys))
          .merge(
              rule.name(),
              denial.finding().message(),
              (first, second) -> first.equals(second) ? first : first + "; " + second);
    }
    StringBuilder text =
        new StringBuilder("\n\nresource ")
            .append(request.target().type().kind())
            .append('/')
            .append(request.namespaced() ? request.namespace() : "")
            .append('/')
            .append(StoredObjects.name(request.latestObject()))
            .append(" was blocked due to the following policies \n\n");
    YamlEmitter yaml = new YamlEmitter(text::append);
    byPolicy.forEach(
        (policy, rules) -> {
          yaml.key(policy, 0, true);
          rules.forEach(
              (rule, message) -> {
                yaml.key(rule, YamlEmitter.INDENT, true);
                yaml.string(message, 2 * YamlEmitter.INDENT, false);
              });
        });
    yaml.finish();
    return text.toString();
  }

  @Override
  public boolean hidesWarnings() {
    return true;
  }
}
