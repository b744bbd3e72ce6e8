package dev.fleetgate.policies.dialect.gatekeeper.mutation;

import dev.fleetgate.policies.dialect.gatekeeper.externaldata.Providers;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one Assign, AssignMetadata, ModifySet or AssignImage does to an object. Immutable. */
public record Edit(
    String title, ApplyTo applyTo, FieldPath location, PathTests tests, EditAction change) {
  public static final Set<String> KINDS =
      Set.of("Assign", "AssignMetadata", "ModifySet", "AssignImage");

  /**
   * Reads a manifest of one of the {@link #KINDS}, except for its {@code spec.match}. Null after
   * reporting an error.
   */
  public static @Nullable Edit read(Manifest manifest) {
    return EditReader.read(manifest);
  }

  /** False for any operation but CREATE and UPDATE. An AssignMetadata applies to every type. */
  public boolean appliesTo(ObjectType type, Operation operation) {
    return applyTo.covers(type, operation);
  }

  public List<MatchRule> matchRules() {
    return applyTo.matchRules();
  }

  /** Reports an error if it names a provider that its set cannot call. */
  public void checkProvider(Providers providers, Problems problems) {
    if (change instanceof ExternalAssignment external) {
      providers.check(external.provider(), external.location(), problems);
    }
  }

  /**
   * Gives the same instance if nothing changes, and otherwise shares the unchanged subtrees. An
   * edit with external data needs {@link EditRounds}.
   */
  MapValue apply(MapValue object, Steps steps) throws EditException {
    FieldEdit plain = (FieldEdit) change;
    return walk(object, (position, current) -> plain.apply(current, object, steps), steps);
  }

  MapValue walk(MapValue object, LocationWalker.Leaf leaf, Steps steps) throws EditException {
    return new LocationWalker(location, tests, leaf, steps).run(object);
  }

  /** The mutator's kind and name. */
  @Override
  public String toString() {
    return title;
  }
}
