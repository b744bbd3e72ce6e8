package dev.fleetgate.policies.dialect.kyverno.image;

import com.google.common.collect.ContiguousSet;
import dev.fleetgate.policies.dialect.kyverno.condition.ConditionResult;
import dev.fleetgate.policies.dialect.kyverno.condition.Conditions;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Verification;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An item of {@code attestations}.
 *
 * @param name of the variable that holds its predicate; empty if there is none
 * @param conditions every statement of the type must meet all of them
 */
record RequiredAttestation(String name, List<AttestorSet> attestors, List<Conditions> conditions) {
  /**
   * @param added sets that must vouch beside its own
   * @param otherwise the sets that must vouch if there are no others
   */
  static RequiredAttestation read(
      Field item, Field entry, List<Field> added, List<Field> otherwise, ImageRuleSource source) {
    item.strict().keys("name", "type", "predicateType", "attestors", "conditions");
    Field type = item.get(item.get("type").string().isEmpty() ? "predicateType" : "type");
    String name = item.get("name").string();
    List<Conditions> conditions =
        item.get("conditions").list().stream()
            .map(each -> ImageRuleSource.conditions(each.strict().keys("any", "all")))
            .toList();
    List<Field> sets =
        Stream.concat(item.get("attestors").list().stream(), added.stream()).toList();
    if (type.string().isEmpty()) {
      item.error("needs a type");
      return new RequiredAttestation(name, List.of(), conditions);
    } else if (sets.isEmpty() && otherwise.isEmpty()) {
      item.error("needs attestors, or anyone could make the attestation");
    }
    AttestorTemplate.Scope scope =
        new AttestorTemplate.Scope(
            entry, source.namespace(), type.string(), !name.isEmpty() || !conditions.isEmpty());
    return new RequiredAttestation(
        name,
        new AttestorReader(scope, source).readAll(sets.isEmpty() ? otherwise : sets),
        conditions);
  }

  /**
   * Null if the image has it, and else Kyverno's message. Throws {@link VariableException}.
   *
   * @param predicates gets the predicate under {@link #name}, unless it has one already
   */
  @Nullable String failure(
      ImageReference image,
      ImageReader reader,
      String path,
      RuleVariables variables,
      Map<String, Value> predicates) {
    AttestorSet.Question question =
        (attestor, place) -> {
          String objection = objection(image, reader, attestor, variables, predicates);
          return objection == null ? null : place + ": " + objection;
        };
    List<String> failures = new ArrayList<>();
    variables
        .evaluation()
        .forEach(
            ContiguousSet.closedOpen(0, attestors.size()).asList(),
            i -> {
              AttestorSet.Tally tally =
                  attestors.get(i).ask(question, path + ".attestors[" + i + "]", variables);
              if (!tally.isEnough()) {
                failures.add(
                    "image attestations verification failed, %s, error: %s"
                        .formatted(tally.counts(), tally.objections()));
              }
            });
    return failures.isEmpty() ? null : failures.get(0);
  }

  private @Nullable String objection(
      ImageReference image,
      ImageReader reader,
      Attestor attestor,
      RuleVariables variables,
      Map<String, Value> predicates) {
    String type = ((Claim.Attestation) attestor.verifier().claim()).predicateType();
    Verification found = reader.verify(image, attestor, variables.evaluation());
    if (!found.isVerified()) {
      // The first text is spelt as in Kyverno.
      return found.isUnsigned()
          ? "attestions not found for predicate type " + type
          : found.reason();
    }
    List<Verification.Signed> statements = found.signed();
    for (Verification.Signed signed :
        conditions.isEmpty() ? List.<Verification.Signed>of() : statements) {
      if (!(signed.statement().at("predicate") instanceof MapValue predicate)) {
        return "failed to check attestations: failed to extract predicate from statement";
      }
      variables.evaluation().steps().take(predicate.size());
      try {
        String unmet = unmet(scopeOf(predicate, variables));
        if (unmet != null) {
          return "attestation checks failed for %s and predicate %s: %s"
              .formatted(image, type, unmet);
        }
      } catch (VariableException error) {
        return "failed to check attestations: " + error.getMessage();
      }
    }
    if (!name.isEmpty()) {
      predicates.putIfAbsent(name, statements.get(0).statement().at("predicate"));
    }
    return null;
  }

  /** As in Kyverno, a predicate's own member {@code image} is merged over that variable. */
  private static RuleVariables scopeOf(MapValue predicate, RuleVariables outer) {
    Value image = predicate.get("image");
    RuleVariables variables = outer.withData(predicate);
    return image == null
        ? variables
        : variables.withValues(MapValue.builder().put("image", image).build());
  }

  /** The message of the first conditions that do not hold; null if all do. */
  private @Nullable String unmet(RuleVariables variables) {
    for (Conditions each : conditions) {
      ConditionResult result = each.evaluate(variables);
      if (!result.holds()) {
        variables.evaluation().steps().take(result.message().length());
        return VariableTemplate.compile(result.message()).substitute(variables).text();
      }
    }
    return null;
  }
}
