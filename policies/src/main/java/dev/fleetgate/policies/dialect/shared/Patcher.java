package dev.fleetgate.policies.dialect.shared;

import dev.fleetgate.policies.language.cel.Activation;
import dev.fleetgate.policies.language.cel.CelResult;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.language.cel.ExpressionKind;
import dev.fleetgate.policies.language.cel.runtime.Inputs;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.patch.ApplyConfiguration;
import dev.fleetgate.policies.model.patch.BuiltInSchemas;
import dev.fleetgate.policies.model.patch.JsonPatch;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.patch.Schema;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.NativeForm;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One of a policy's {@code mutations}.
 *
 * @param schemas null for a JSON patch, which needs none
 */
public record Patcher(Expression expression, @Nullable BuiltInSchemas schemas, Location location) {
  private static final String JSON_PATCH = "JSONPatch";
  private static final String APPLY_CONFIGURATION = "ApplyConfiguration";

  /** The changed object; or, with an error, the same one. */
  public record Patched(MapValue object, @Nullable String error) {}

  public static Optional<Patcher> read(Field field, Expressions expressions) {
    field.keys("patchType", "jsonPatch", "applyConfiguration");
    String type = field.get("patchType").required().oneOf(List.of(APPLY_CONFIGURATION, JSON_PATCH));
    boolean merges = type.equals(APPLY_CONFIGURATION);
    if (!merges && !type.equals(JSON_PATCH)) {
      return Optional.empty();
    }
    Field other = field.get(merges ? "jsonPatch" : "applyConfiguration");
    if (other.present()) {
      other.error("must not be given when patchType is " + type);
    }
    Field source =
        field.get(merges ? "applyConfiguration" : "jsonPatch").keys("expression").get("expression");
    return expressions
        .compile(source, merges ? ExpressionKind.APPLY_CONFIGURATION : ExpressionKind.JSON_PATCH)
        .map(
            expression ->
                new Patcher(expression, merges ? BuiltInSchemas.load() : null, field.location()));
  }

  /** The CustomResourceDefinitions, if an object that is matched could need its own. */
  public static Requirements requirements(List<Patcher> patchers, MatchResources match) {
    boolean needed =
        match.rules().stream()
            .flatMap(rule -> rule.groups().stream())
            .anyMatch(
                group -> patchers.stream().anyMatch(patcher -> patcher.needsDefinitionsOf(group)));
    return needed
        ? Requirements.reading(Set.of(Read.all(ObjectType.CUSTOM_RESOURCE_DEFINITION)))
        : Requirements.NONE;
  }

  public NativeForm.Patch nativeForm() {
    return new NativeForm.Patch(schemas != null, expression.source());
  }

  private boolean needsDefinitionsOf(String group) {
    return schemas != null && !schemas.hasGroup(group);
  }

  /** One of the ways of {@link ApplyConfiguration}. */
  @FunctionalInterface
  public interface Merger {
    MapValue merge(MapValue object, MapValue configuration, Schema schema, Steps steps)
        throws PatchException;
  }

  /** Variables and the cost budget start afresh for each mutation. */
  public Patched apply(Evaluation evaluation, MapValue object, Inputs inputs, Merger merger) {
    CelResult result =
        new Activation(inputs, Activation.POLICY_BUDGET, evaluation.steps()).evaluate(expression);
    if (!(result instanceof CelResult.Ok ok)) {
      return new Patched(object, result.message());
    }
    try {
      if (schemas == null) {
        return new Patched(
            JsonPatch.apply(object, (ListValue) ok.value(), evaluation.steps()), null);
      }
      Target target = evaluation.request().target();
      Optional<Schema> schema =
          schemas.find(target.type()).or(() -> customSchema(evaluation, target));
      if (schema.isEmpty()) {
        return new Patched(
            object,
            "an ApplyConfiguration needs the schema of "
                + target.type()
                + ", which is neither built in nor defined by a CustomResourceDefinition");
      }
      return new Patched(
          merger.merge(object, (MapValue) ok.value(), schema.get(), evaluation.steps()), null);
    } catch (PatchException error) {
      return new Patched(object, String.valueOf(error.getMessage()));
    }
  }

  private Optional<Schema> customSchema(Evaluation evaluation, Target target) {
    if (!needsDefinitionsOf(target.type().group())) {
      return Optional.empty();
    }
    Value definition = evaluation.read(new FactKey.SchemaOf(target.resource()));
    return definition == null
        ? Optional.empty()
        : Schema.ofCustomResource(definition, target.type().version());
  }
}
