package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.shared.CelChecks;
import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.dialect.shared.MatchConditions;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.policy.RequiredAccess;
import java.util.List;
import java.util.Set;

/**
 * What a ClusterPolicy or a Policy sets for all of its rules.
 *
 * @param namespace empty for a ClusterPolicy
 * @param applyOne {@code applyRules} is One
 * @param failsClosed {@code failurePolicy} is Fail
 * @param conditions those of {@code webhookConfiguration}
 * @param access what the conditions need
 */
record PolicyOptions(
    String name,
    String namespace,
    Location location,
    boolean applyOne,
    boolean failsClosed,
    boolean emitWarning,
    boolean admission,
    boolean background,
    MatchConditions conditions,
    Set<RequiredAccess> access) {
  private static final int MAX_TIMEOUT_SECONDS = 30;

  static PolicyOptions read(Manifest manifest, String namespace) {
    Field spec = manifest.root().get("spec");
    Field webhook =
        spec.get("webhookConfiguration").keys("failurePolicy", "timeoutSeconds", "matchConditions");
    if (spec.get("failurePolicy").present() && webhook.get("failurePolicy").present()) {
      spec.get("failurePolicy").error("is also given in webhookConfiguration; keep only that one");
    }
    spec.get("webhookTimeoutSeconds").integer(1, MAX_TIMEOUT_SECONDS, 0);
    webhook.get("timeoutSeconds").integer(1, MAX_TIMEOUT_SECONDS, 0);
    boolean admission = onUnlessFalse(spec.get("admission"));
    boolean background = onUnlessFalse(spec.get("background"));
    if (!admission && !background) {
      spec.get("admission").error("is false, and so is background, so the policy would never run");
    }
    Field conditions = webhook.get("matchConditions");
    return new PolicyOptions(
        manifest.name(),
        namespace,
        manifest.location(),
        spec.get("applyRules").oneOf(List.of("All", "One")).equals("One"),
        !CelChecks.ignoresErrors(webhook.get("failurePolicy").present() ? webhook : spec),
        spec.get("emitWarning").flag(),
        admission,
        background,
        conditions.present()
            ? MatchConditions.read(conditions, Expressions.ofPolicy(webhook))
            : new MatchConditions(List.of(), List.of()),
        CelChecks.requiredAccess(conditions));
  }

  static boolean onUnlessFalse(Field flag) {
    return !flag.present() || flag.flag();
  }

  /** The name by which an exception knows the policy. */
  String key() {
    return namespace.isEmpty() ? name : namespace + "/" + name;
  }

  /** A rule's or a namespace's name is not among them: another policy may be called the same. */
  List<String> shortNames() {
    return List.of(key(), name);
  }
}
