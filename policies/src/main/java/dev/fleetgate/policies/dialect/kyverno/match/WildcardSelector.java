package dev.fleetgate.policies.dialect.kyverno.match;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.MismatchMessages;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.support.budget.StepMeter;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A label selector whose {@code matchLabels} may have wildcards. */
record WildcardSelector(LabelSelector exact, List<WildcardPair> wildcards) {
  /** Null if the field is absent. */
  static @Nullable WildcardSelector read(Field field) {
    if (!field.present()) {
      return null;
    }
    List<WildcardPair> wildcards = new ArrayList<>();
    LabelSelector exact =
        LabelSelector.read(
            field,
            (key, value) -> {
              boolean wild = Wildcard.isIn(key) || Wildcard.isIn(value);
              if (wild) {
                wildcards.add(WildcardPair.of(key, value));
              }
              return wild;
            });
    return new WildcardSelector(exact, List.copyOf(wildcards));
  }

  boolean matches(Value labels, StepMeter meter) {
    meter.work(exact.requirements().size());
    return exact.matches(labels) && WildcardPair.allIn(wildcards, labels, meter);
  }

  /** Reads the Namespace only if its name does not decide. Outside of any, there are no labels. */
  boolean matchesNamespaceOf(Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    if (!request.namespaced()) {
      return matches(MapValue.EMPTY, evaluation.steps()::take);
    }
    String name = request.namespace();
    if (!exact.mayMatchNamespace(name)) {
      return false;
    }
    if (wildcards.isEmpty() && !exact.needsLabelsOf(name)) {
      return true;
    }
    Value namespace = evaluation.read(FactKey.namespace(name));
    return matches(
        namespace == null ? MapValue.EMPTY : StoredObjects.labels(namespace),
        evaluation.steps()::take);
  }

  @Override
  public String toString() {
    return MismatchMessages.list(
        Stream.concat(
                exact.isEmpty() ? Stream.empty() : Stream.of(exact.query()),
                wildcards.stream().map(WildcardPair::toString))
            .toList());
  }
}
