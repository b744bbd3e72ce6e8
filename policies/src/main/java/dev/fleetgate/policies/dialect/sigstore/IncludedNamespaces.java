package dev.fleetgate.policies.dialect.sigstore;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.MismatchMessages;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Dialect;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import java.util.List;

/**
 * The namespaces in which a set's image policies apply, as the controller's webhooks select them.
 */
record IncludedNamespaces(LabelSelector selector) implements Dialect.SetOption {
  static final String KEY = "imagePolicyNamespaceSelector";

  private static final IncludedNamespaces OPTED_IN =
      new IncludedNamespaces(
          new LabelSelector(
              List.of(
                  new LabelSelector.Requirement(
                      "policy.sigstore.dev/include", LabelSelector.Operator.IN, List.of("true")))));

  static IncludedNamespaces of(LinkContext context) {
    return context.option(IncludedNamespaces.class).orElse(OPTED_IN);
  }

  /** It may read the Namespace, so ask only once an image is to be judged. */
  boolean include(Evaluation evaluation) {
    String name = evaluation.request().namespace();
    if (selector.isEmpty()) {
      return true;
    }
    Value namespace = requireNonNullElse(evaluation.read(FactKey.namespace(name)), MapValue.EMPTY);
    boolean included = selector.matches(StoredObjects.labels(namespace));
    if (!included && evaluation.tracer().wanted()) {
      evaluation
          .tracer()
          .excluded(MismatchMessages.unselected(selector, "namespace " + name, namespace));
    }
    return included;
  }
}
