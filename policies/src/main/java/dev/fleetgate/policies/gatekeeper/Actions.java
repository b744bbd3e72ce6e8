package dev.fleetgate.policies.gatekeeper;

import dev.fleetgate.policies.policy.Finding;
import dev.fleetgate.policies.policy.Linkage;
import dev.fleetgate.policies.source.Field;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads what a constraint does about a violation. */
final class Actions {
  private static final String SCOPED = "scoped";
  private static final String WEBHOOK = "validation.gatekeeper.sh";
  private static final String AUDIT = "audit.gatekeeper.sh";
  private static final String GATOR = "gator.gatekeeper.sh";
  private static final List<String> POINTS = List.of("*", WEBHOOK, AUDIT, GATOR, "vap.k8s.io");
  private static final List<String> NAMES = List.of("deny", "warn", "dryrun");

  private Actions() {}

  /** The actions for each purpose; none where the constraint is not enforced. */
  static Map<Linkage.Purpose, Set<Finding.Action>> read(Field spec) {
    Field action = spec.get("enforcementAction");
    Field scoped = spec.get("scopedEnforcementActions");
    if (!action.value().text().equals(SCOPED)) {
      if (scoped.present()) {
        scoped.warn("not used, since enforcementAction is not \"scoped\"");
      }
      Set<Finding.Action> everywhere = EnumSet.of(plain(action).orElse(Finding.Action.DENY));
      return Map.of(
          Linkage.Purpose.ADMISSION,
          everywhere,
          Linkage.Purpose.AUDIT,
          everywhere,
          Linkage.Purpose.TEST,
          everywhere);
    }
    return Map.of(
        Linkage.Purpose.ADMISSION,
        at(WEBHOOK, scoped),
        Linkage.Purpose.AUDIT,
        gravest(at(AUDIT, scoped)),
        Linkage.Purpose.TEST,
        at(GATOR, scoped));
  }

  /** Empty if none is given. */
  static Optional<Finding.Action> plain(Field field) {
    return switch (field.string().isEmpty() ? "" : field.oneOf(NAMES)) {
      case "deny" -> Optional.of(Finding.Action.DENY);
      case "warn" -> Optional.of(Finding.Action.WARN);
      case "dryrun" -> Optional.of(Finding.Action.AUDIT);
      default -> Optional.empty();
    };
  }

  /** An audit counts violations, not the ways in which they are reported. */
  private static Set<Finding.Action> gravest(Set<Finding.Action> actions) {
    return Stream.of(Finding.Action.DENY, Finding.Action.WARN, Finding.Action.AUDIT)
        .filter(actions::contains)
        .findFirst()
        .map(Set::of)
        .orElse(Set.of());
  }

  private static Set<Finding.Action> at(String point, Field scoped) {
    Set<Finding.Action> actions = EnumSet.noneOf(Finding.Action.class);
    for (Field entry : scoped.required().list()) {
      Optional<Finding.Action> action =
          plain(entry.keys("action", "enforcementPoints").get("action").required());
      List<String> points =
          entry.get("enforcementPoints").nonEmptyList().stream()
              .map(item -> item.keys("name").get("name").required().oneOf(POINTS))
              .toList();
      if (points.contains(point) || points.contains("*")) {
        action.ifPresent(actions::add);
      }
    }
    return actions;
  }
}
