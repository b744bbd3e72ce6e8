package dev.fleetgate.policies.dialect.gatekeeper.mutation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import dev.fleetgate.policies.dialect.gatekeeper.externaldata.Providers;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One edit on its way through the rounds of one mutation. Immutable, since a round may be run
 * again.
 *
 * <p>Gatekeeper calls providers once, after its last round. To the same effect, an edit with
 * external data remembers the fields that it has set, and does not send their values to the
 * provider again. It returns to such a field only after another mutator has changed it.
 */
public final class EditRounds {
  /** The object after a round, and the edit for the next. */
  public record Result(MapValue object, EditRounds next) {}

  private record Reached(LocationWalker.Position position, @Nullable Value value) {}

  private final Edit edit;
  private final Providers providers;
  private final String username;
  private final Set<LocationWalker.Position> assigned;
  private final Map<String, String> values;

  public EditRounds(Edit edit, Providers providers, String username) {
    this(edit, providers, username, Set.of(), Map.of());
  }

  private EditRounds(
      Edit edit,
      Providers providers,
      String username,
      Set<LocationWalker.Position> assigned,
      Map<String, String> values) {
    this.edit = edit;
    this.providers = providers;
    this.username = username;
    this.assigned = assigned;
    this.values = values;
  }

  /** {@code atStart} is the object as the round found it, and {@code object} is the latest. */
  public Result apply(MapValue atStart, MapValue object, Evaluation evaluation)
      throws EditException {
    Steps steps = evaluation.steps();
    if (!(edit.change() instanceof ExternalAssignment external)) {
      return new Result(edit.apply(object, steps), this);
    }
    Set<Reached> settled = assigned.isEmpty() ? new HashSet<>() : reach(atStart, steps);
    settled.removeIf(field -> !assigned.contains(field.position));
    Set<LocationWalker.Position> nowAssigned = new HashSet<>(assigned);
    Set<String> missing = new LinkedHashSet<>();
    for (Reached field : Sets.difference(reach(object, steps), settled)) {
      nowAssigned.add(field.position);
      missing.add(external.keyOf(field.value, username));
    }
    missing.removeAll(values.keySet());
    Map<String, String> nowKnown = new HashMap<>(values);
    if (!missing.isEmpty()) {
      nowKnown.putAll(external.resolve(List.copyOf(missing), providers, evaluation));
    }
    LocationWalker.Leaf write =
        (position, current) -> {
          if (settled.contains(new Reached(position, current))) {
            return current;
          }
          Value value =
              new StringValue(requireNonNull(nowKnown.get(external.keyOf(current, username))));
          return value.equals(current) ? current : value;
        };
    return new Result(
        edit.walk(object, write, steps),
        new EditRounds(edit, providers, username, nowAssigned, nowKnown));
  }

  /** The fields at the edit's location, in the object's order. */
  private Set<Reached> reach(MapValue object, Steps steps) throws EditException {
    Set<Reached> fields = new LinkedHashSet<>();
    edit.walk(
        object,
        (position, current) -> {
          ValueMeasurements.charge(requireNonNullElse(current, NullValue.NULL), steps);
          fields.add(new Reached(position, current));
          return current;
        },
        steps);
    return fields;
  }
}
