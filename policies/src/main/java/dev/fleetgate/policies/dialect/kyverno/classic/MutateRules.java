package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.FieldMask;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.patch.JsonEquality;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.spi.policy.DenialFormat;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Finding;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Mutation;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.policy.Violation;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs mutate rules of one policy in turn, each on the result of the one before. If one has an
 * error, none of their changes counts.
 */
final class MutateRules {
  /** Kyverno stops at the first policy that has an error. */
  static final DenialFormat DENIALS =
      new DenialFormat() {
        @Override
        public String message(AdmissionRequest request, List<Denial> denials) {
          return denials.get(0).finding().message();
        }

        @Override
        public boolean hidesWarnings() {
          return true;
        }
      };

  /** An error can quote a variable's value, which can be the whole object. */
  private static final int MAX_MESSAGE_LENGTH = 4096;

  private static final RuleResult UNCHANGED = RuleResult.skip("its patch changes nothing");
  private static final RuleResult EXCEPTED =
      RuleResult.skip("a PolicyException covers the request");

  private record Rule(LinkedRule head, MutateBody body) {}

  private final PolicyOptions policy;
  private final List<Rule> rules;
  private final Requirements requirements;
  private final FieldMask computedFields;

  MutateRules(List<ClassicRule<MutateBody>> written, LinkContext context) {
    this.policy = written.get(0).head().policy();
    // A DELETE has no object to change, and so need not be sent.
    this.rules =
        written.stream()
            .map(
                rule ->
                    new Rule(
                        rule.head().without(Operation.DELETE).link(context),
                        rule.body().link(context)))
            .toList();
    this.requirements =
        rules.stream()
            .map(rule -> rule.head.requirements(rule.body.reads()).and(rule.body.requirements()))
            .reduce(Requirements.NONE, Requirements::and);
    this.computedFields =
        rules.stream()
            .map(rule -> rule.body.computedFields())
            .reduce(FieldMask.NONE, FieldMask::union);
  }

  List<LinkedRule> heads() {
    return rules.stream().map(Rule::head).toList();
  }

  Requirements requirements() {
    return requirements;
  }

  FieldMask computedFields() {
    return computedFields;
  }

  /** It asks for no second round: Kyverno runs a policy once for each call of its webhook. */
  Mutation mutate(Evaluation evaluation, MapValue input) {
    // The variable images is that of the object as it came, whatever has been changed since.
    RuleVariables base = rules.get(0).head.variables(evaluation);
    List<Finding> warnings = new ArrayList<>();
    Turn turn = new Turn(input);
    for (Rule rule : rules) {
      evaluation.steps().take(5);
      if (rules.size() > 1 && !rule.head.evaluates(evaluation.request().target())) {
        continue;
      }
      Evaluation current = evaluation.with(evaluation.request().withObject(turn.object));
      RuleResult result =
          rule.head.run(
              current, base.withObject(turn.object), variables -> turn.take(rule, variables));
      if (result.objects()) {
        return new Mutation(input, List.of(failure(rule.head, result, evaluation)), null);
      }
      if (result.applied() && policy.emitWarning()) {
        warnings.add(notice(rule.head, turn.object));
      }
      if (result.applied() && policy.applyOne()) {
        break;
      }
    }
    return new Mutation(turn.object, warnings, null);
  }

  private Finding failure(LinkedRule rule, RuleResult result, Evaluation evaluation) {
    String cause = Texts.cut(result.message(), MAX_MESSAGE_LENGTH);
    if (!policy.failsClosed()) {
      evaluation.tracer().ignored(rule.location());
    }
    return new Finding(
        policy.failsClosed() ? Finding.Action.DENY : Finding.Action.WARN,
        BlockedMessage.STATUS,
        new Violation(cause, true),
        "mutation policy %1$s error: failed to apply policy %1$s rules [%2$s: %3$s]"
            .formatted(policy.name(), rule.head().name(), cause),
        warning(rule, cause),
        rule.location());
  }

  private Finding notice(LinkedRule rule, MapValue object) {
    String namespace = StoredObjects.namespace(object);
    String text =
        "mutated "
            + object.at("kind").text()
            + "/"
            + StoredObjects.name(object)
            + (namespace.isEmpty() ? "" : " in namespace " + namespace);
    return new Finding(
        Finding.Action.WARN,
        BlockedMessage.STATUS,
        new Violation(text, false),
        text,
        warning(rule, text),
        rule.location());
  }

  private String warning(LinkedRule rule, String text) {
    return "policy " + policy.name() + "." + rule.head().name() + ": " + text;
  }

  /** The object as the rules have left it so far. */
  private final class Turn {
    MapValue object;

    Turn(MapValue object) {
      this.object = object;
    }

    RuleResult take(Rule rule, RuleVariables variables) {
      // The engine applies the exceptions of a rule that is a policy of its own.
      if (rules.size() > 1 && rule.head.isExcepted(variables.evaluation(), variables)) {
        return EXCEPTED;
      }
      try {
        MapValue before = object;
        object = rule.body.apply(before, variables);
        return JsonEquality.identical(before, object) ? UNCHANGED : RuleResult.PASS;
      } catch (PatchException error) {
        return RuleResult.error(String.valueOf(error.getMessage()));
      }
    }
  }
}
