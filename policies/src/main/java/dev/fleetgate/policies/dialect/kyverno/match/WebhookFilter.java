package dev.fleetgate.policies.dialect.kyverno.match;

import dev.fleetgate.policies.dialect.shared.AdmissionEnvironment;
import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.dialect.shared.MatchConditions;
import dev.fleetgate.policies.language.cel.ExpressionCompiler;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.RequiredAccess;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the configuration puts into Kyverno's webhooks, tested as the API server tests it. */
record WebhookFilter(
    LabelSelector namespaceSelector, LabelSelector objectSelector, MatchConditions conditions) {
  static final WebhookFilter NONE =
      new WebhookFilter(
          LabelSelector.EVERYTHING,
          LabelSelector.EVERYTHING,
          new MatchConditions(List.of(), List.of()));

  static WebhookFilter read(Field data) {
    Field webhooks = embedded(data.get("webhooks"));
    // Before Kyverno 1.13 it was a list, of which the first item counted.
    if (webhooks.value() instanceof ListValue) {
      webhooks = webhooks.list().stream().findFirst().orElse(webhooks.get("none"));
    }
    webhooks.keys("namespaceSelector", "objectSelector");
    Expressions expressions =
        new Expressions(new ExpressionCompiler(AdmissionEnvironment.WITHOUT_PARAMS), false);
    return new WebhookFilter(
        LabelSelector.read(webhooks.get("namespaceSelector")),
        LabelSelector.read(webhooks.get("objectSelector")),
        MatchConditions.read(embedded(data.get("matchConditions")), expressions));
  }

  /** The JSON in a string, or an absent field if there is none. */
  private static Field embedded(Field text) {
    Field absent = text.get("json");
    return text.string().isBlank()
        ? absent
        : Documents.embedded(text).stream().findFirst().orElse(absent);
  }

  WebhookFilter withoutConditions() {
    return new WebhookFilter(namespaceSelector, objectSelector, NONE.conditions);
  }

  /** The key that leaves the request out, or null. A condition that fails leaves nothing out. */
  @Nullable String excludingKey(Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    if (!objectSelector.isEmpty() && !selects(request.object()) && !selects(request.oldObject())) {
      return "webhooks.objectSelector";
    }
    if (!selectsNamespace(evaluation)) {
      return "webhooks.namespaceSelector";
    }
    MatchConditions.Answer answer =
        conditions.evaluate(evaluation, request.object(), NullValue.NULL);
    return answer.hold() || answer.error() != null ? null : "matchConditions";
  }

  private boolean selects(Value object) {
    return !object.at("metadata").isNull() && objectSelector.matches(StoredObjects.labels(object));
  }

  private boolean selectsNamespace(Evaluation evaluation) {
    AdmissionRequest request = evaluation.request();
    if (request.target().resource().isNamespaces()
        && request.latestObject() instanceof MapValue own) {
      return namespaceSelector.matches(StoredObjects.labels(StoredObjects.withNameLabel(own)));
    }
    return !request.namespaced()
        || new WildcardSelector(namespaceSelector, List.of()).matchesNamespaceOf(evaluation);
  }

  Requirements requirements() {
    return conditions.expressions().stream().anyMatch(each -> each.source().contains("authorizer"))
        ? Requirements.of(RequiredAccess.AUTHORIZATION)
        : Requirements.NONE;
  }
}
