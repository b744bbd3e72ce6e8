package dev.fleetgate.policies.dialect.gatekeeper;

import dev.fleetgate.policies.dialect.gatekeeper.externaldata.Providers;
import dev.fleetgate.policies.dialect.gatekeeper.mutation.Conflicts;
import dev.fleetgate.policies.dialect.gatekeeper.mutation.Edit;
import dev.fleetgate.policies.dialect.gatekeeper.mutation.EditRounds;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.patch.Diff;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The mutators in force, in Gatekeeper's order. */
record Mutators(List<MutatorSpec> active, Providers providers) {
  static Mutators link(List<MutatorSpec> all, Providers providers, Problems problems) {
    Map<Edit, String> conflicts = Conflicts.among(all.stream().map(MutatorSpec::edit).toList());
    List<MutatorSpec> active = new ArrayList<>();
    for (MutatorSpec mutator : all) {
      String conflict = conflicts.get(mutator.edit());
      if (conflict == null) {
        active.add(mutator);
      } else {
        problems.warn(
            mutator.location(),
            "not used, as in Gatekeeper: %s \"%s\": %s"
                .formatted(mutator.kind(), mutator.name(), conflict));
      }
    }
    active.sort(Comparator.comparing(MutatorSpec::kind).thenComparing(MutatorSpec::name));
    return new Mutators(List.copyOf(active), providers);
  }

  boolean isActive(MutatorSpec mutator) {
    return active.stream()
        .anyMatch(each -> each.location().equals(mutator.location()) && each.equals(mutator));
  }

  /** Enough for each mutator's change to trigger the one before it, and one pass to confirm. */
  int maxPasses() {
    return active.size() + 1;
  }

  static InternalFailure notConverging(Value object) {
    return new InternalFailure("mutation not converging for " + MutatorSpec.describe(object));
  }

  /** Mutates an expanded object until a pass changes nothing. */
  MapValue converge(Evaluation review, MapValue generated, String username) throws InternalFailure {
    ObjectType type = review.request().target().type();
    MapValue object = generated;
    EditRounds[] edits = new EditRounds[active.size()];
    Arrays.setAll(edits, i -> new EditRounds(active.get(i).edit(), providers, username));
    for (int pass = 0; pass < maxPasses(); pass++) {
      MapValue before = object;
      for (int i = 0; i < edits.length; i++) {
        MutatorSpec mutator = active.get(i);
        review.steps().take(5);
        // Gatekeeper gives it no operation, so only a mutator for both applies.
        if (mutator.edit().appliesTo(type, Operation.CREATE)
            && mutator.edit().appliesTo(type, Operation.UPDATE)) {
          EditRounds.Result result =
              mutator.apply(edits[i], review, before, object, Match.Source.GENERATED);
          object = result.object();
          edits[i] = result.next();
        }
      }
      if (Diff.between(before, object, review.steps()).size() == 0) {
        return object;
      }
    }
    throw notConverging(object);
  }
}
