package dev.fleetgate.policies.dialect.kyverno.classic;

import com.google.common.collect.Lists;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.CelSource;
import dev.fleetgate.policies.spi.export.RequestTerms;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether a validate rule denies or only audits, by namespace.
 *
 * @param overrides of which the first that covers a request counts
 * @param enforcesElsewhere the action where none does
 */
record FailureAction(List<NamespaceOverride> overrides, boolean enforcesElsewhere) {
  private static final List<String> ACTIONS = List.of("Enforce", "Audit");

  /** It covers a namespace that fits both its names and its selector, as far as it has them. */
  record NamespaceOverride(
      boolean enforces, List<Wildcard> namespaces, @Nullable LabelSelector selector) {
    String nativeForm() {
      String named = RequestTerms.anyMatches(namespaces, RequestTerms.NAMESPACE);
      return selector == null
          ? named
          : CelSource.all(
              namespaces.isEmpty() ? CelSource.TRUE : named,
              RequestTerms.selects(selector, "dyn(namespaceObject)"));
    }

    boolean covers(Evaluation evaluation) {
      String name = evaluation.request().namespace();
      if (!namespaces.isEmpty()
          && !Wildcard.anyMatches(namespaces, name, evaluation.steps()::take)) {
        return false;
      } else if (selector == null) {
        return !namespaces.isEmpty();
      } else if (!selector.needsLabelsOf(name)) {
        return selector.mayMatchNamespace(name);
      }
      Value namespace = evaluation.read(FactKey.namespace(name));
      return namespace != null && selector.matches(StoredObjects.labels(namespace));
    }
  }

  static FailureAction ofPolicy(Field spec) {
    return new FailureAction(
        readOverrides(spec.get("validationFailureActionOverrides")),
        enforces(spec.get("validationFailureAction")));
  }

  /** A rule's own action puts the policy's overrides out of force too. */
  FailureAction forRule(Field validate) {
    List<NamespaceOverride> own = readOverrides(validate.get("failureActionOverrides"));
    Field action = validate.get("failureAction");
    return action.present()
        ? new FailureAction(own, enforces(action))
        : new FailureAction(
            Stream.concat(own.stream(), overrides.stream()).toList(), enforcesElsewhere);
  }

  /** Older releases of Kyverno spelt the actions in lower case. */
  private static boolean enforces(Field action) {
    String text = action.value().text();
    if (!text.equals("enforce") && !text.equals("audit")) {
      action.oneOf(ACTIONS);
    }
    return text.equalsIgnoreCase("Enforce");
  }

  private static List<NamespaceOverride> readOverrides(Field list) {
    List<NamespaceOverride> overrides = new ArrayList<>();
    Map<String, Boolean> byName = new HashMap<>();
    for (Field item : list.list()) {
      boolean enforces =
          enforces(item.keys("action", "namespaces", "namespaceSelector").get("action").required());
      Field selector = item.get("namespaceSelector");
      List<String> names = item.get("namespaces").strings();
      for (String name : selector.present() ? List.<String>of() : names) {
        if (byName.computeIfAbsent(name, unused -> enforces) != enforces) {
          item.get("namespaces")
              .error("an earlier override gives \"" + name + "\" the other action");
        }
      }
      if (names.isEmpty() && !selector.present()) {
        item.warn("has neither namespaces nor a namespaceSelector, so it covers nothing");
      }
      overrides.add(
          new NamespaceOverride(
              enforces,
              names.stream().map(Wildcard::of).toList(),
              selector.present() ? LabelSelector.read(selector) : null));
    }
    return List.copyOf(overrides);
  }

  boolean enforces(Evaluation evaluation) {
    if (evaluation.request().namespaced()) {
      for (NamespaceOverride override : overrides) {
        evaluation.steps().take(1);
        if (override.covers(evaluation)) {
          return override.enforces;
        }
      }
    }
    return enforcesElsewhere;
  }

  /** {@link #enforces(Evaluation)} in CEL. */
  String nativeForm() {
    String enforced = String.valueOf(enforcesElsewhere);
    for (NamespaceOverride override : Lists.reverse(overrides)) {
      enforced =
          CelSource.choose(
              CelSource.all(RequestTerms.NAMESPACED, override.nativeForm()),
              String.valueOf(override.enforces),
              enforced);
    }
    return enforced;
  }

  boolean enforcesAnywhere() {
    return enforcesElsewhere || overrides.stream().anyMatch(NamespaceOverride::enforces);
  }
}
