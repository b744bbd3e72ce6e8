package dev.fleetgate.policies.dialect.gatekeeper;

import dev.fleetgate.policies.dialect.gatekeeper.mutation.EditRounds;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.MismatchMessages;
import dev.fleetgate.policies.model.patch.Diff;
import dev.fleetgate.policies.model.patch.ImmutableFields;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Mutation;
import dev.fleetgate.policies.spi.policy.Mutator;
import java.util.List;

/**
 * A Gatekeeper mutator as a policy. It takes part in every round, until a whole round changes
 * nothing.
 */
record LinkedMutator(MutatorSpec spec, GatekeeperEnvironment environment) implements Mutator {
  @Override
  public String name() {
    return spec.kind() + "/" + spec.name();
  }

  @Override
  public List<MatchRule> matchRules() {
    return new MutatorMatchRules(spec).all();
  }

  @Override
  public boolean mayApplyTo(Target target) {
    return !GatekeeperDialect.isOwn(target.type()) && new MutatorMatchRules(spec).includes(target);
  }

  @Override
  public boolean ignoresConvertedRequests() {
    return true;
  }

  @Override
  public boolean mayApplyIn(String namespace) {
    return spec.match().mayMatchIn(namespace)
        && !environment.exclusions().excludes(GatekeeperProcess.MUTATION_WEBHOOK, namespace);
  }

  @Override
  public String mismatchReason(Target target) {
    if (target.operation() != Operation.CREATE && target.operation() != Operation.UPDATE) {
      return "Gatekeeper mutates only on CREATE and UPDATE, but this is " + target.operation();
    } else if (GatekeeperDialect.isOwn(target.type())) {
      return "Gatekeeper does not mutate its own kinds, such as " + target.type().kind();
    } else if (!spec.edit().appliesTo(target.type(), target.operation())) {
      return "applyTo does not list " + MismatchMessages.action(target);
    } else if (!spec.match().mayMatch(target.type(), Match.Source.ORIGINAL)) {
      return Mismatch.ofType(spec.match(), target.type(), Match.Source.ORIGINAL);
    }
    return target.subResource().isEmpty()
        ? "it is not for " + target.requestedType() + ", from which the API server converted this"
        : "Gatekeeper's mutators are not sent " + MismatchMessages.action(target);
  }

  @Override
  public Location location() {
    return spec.location();
  }

  @Override
  public Mutation mutate(Evaluation evaluation, MapValue object) {
    return environment.exclusions().excludesByName(GatekeeperProcess.MUTATION_WEBHOOK, evaluation)
        ? new Mutation(object, List.of(), null)
        : pass(
            1,
            new EditRounds(spec.edit(), environment.providers(), evaluation.request().username()),
            evaluation,
            object);
  }

  /**
   * Not in {@link MutatorSpec#apply}, which also runs for the objects that a constraint expands.
   */
  private void noteMatch(Evaluation evaluation, MapValue object) {
    Mismatch mismatch = spec.match().mismatch(evaluation, object, Match.Source.ORIGINAL);
    if (mismatch == null) {
      evaluation.tracer().matched();
    } else {
      evaluation
          .tracer()
          .excluded(mismatch.describe(spec.match(), evaluation, object, Match.Source.ORIGINAL));
    }
  }

  /** The label is read only for what the mutator matches, as the Namespace may be unavailable. */
  private boolean optsOut(Evaluation evaluation, MapValue object) {
    NamespaceExclusions exclusions = environment.exclusions();
    return !exclusions.mayOptOut().isEmpty()
        && spec.match().matches(evaluation, object, Match.Source.ORIGINAL)
        && exclusions.optsOut(GatekeeperProcess.MUTATION_WEBHOOK, evaluation);
  }

  private Mutation pass(int number, EditRounds rounds, Evaluation evaluation, MapValue object) {
    if (optsOut(evaluation, object)) {
      return new Mutation(object, List.of(), null);
    }
    if (evaluation.tracer().wanted()) {
      noteMatch(evaluation, object);
    }
    Value atStart = evaluation.request().object();
    try {
      // Kubernetes' own policies can add two rounds of changes to those of Gatekeeper's.
      if (number > environment.mutators().maxPasses() + 2) {
        throw Mutators.notConverging(object);
      }
      EditRounds.Result result =
          spec.apply(rounds, evaluation, (MapValue) atStart, object, Match.Source.ORIGINAL);
      return new Mutation(
          ImmutableFields.restore(
              evaluation.request(), object, result.object(), evaluation.steps()),
          List.of(),
          (next, latest) ->
              Diff.between(atStart, next.request().object(), next.steps()).size() == 0
                  ? new Mutation(latest, List.of(), null)
                  : pass(number + 1, result.next(), next, latest));
    } catch (InternalFailure failure) {
      return new Mutation(object, List.of(failure.finding(spec.location())), null);
    }
  }
}
