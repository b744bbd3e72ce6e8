package dev.fleetgate.policies.dialect.gatekeeper;

import dev.fleetgate.policies.dialect.gatekeeper.mutation.Edit;
import dev.fleetgate.policies.dialect.gatekeeper.mutation.EditException;
import dev.fleetgate.policies.dialect.gatekeeper.mutation.EditRounds;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An Assign, AssignImage, AssignMetadata or ModifySet. */
record MutatorSpec(String kind, String name, Match match, Edit edit, Location location)
    implements PolicyPart.Standalone {
  static @Nullable MutatorSpec read(Manifest manifest) {
    Match match = Match.read(manifest.root().get("spec").get("match"));
    Edit edit = Edit.read(manifest);
    return edit == null
        ? null
        : new MutatorSpec(
            manifest.type().kind(), manifest.name(), match, edit, manifest.location());
  }

  /** Gives the same object if the mutator does not match, or changes nothing. */
  EditRounds.Result apply(
      EditRounds rounds,
      Evaluation evaluation,
      MapValue atStart,
      MapValue object,
      Match.Source origin)
      throws InternalFailure {
    if (!match.matches(evaluation, object, origin)) {
      return new EditRounds.Result(object, rounds);
    }
    // A mutator sees the request's namespace in the object, though the patch never writes it there.
    String namespace = evaluation.request().namespaced() ? evaluation.request().namespace() : "";
    boolean lacksNamespace = !namespace.isEmpty() && StoredObjects.namespace(object).isEmpty();
    MapValue shown =
        lacksNamespace
            ? StoredObjects.withMetadata(object, "namespace", new StringValue(namespace))
            : object;
    try {
      EditRounds.Result result = rounds.apply(atStart, shown, evaluation);
      if (!lacksNamespace) {
        return result;
      }
      MapValue changed = result.object();
      MapValue metadata = ((MapValue) changed.at("metadata")).without("namespace");
      return new EditRounds.Result(
          metadata.size() == 0 && object.get("metadata") == null
              ? changed.without("metadata")
              : changed.with("metadata", metadata),
          result.next());
    } catch (EditException error) {
      throw new InternalFailure(
          "mutation for mutator %s/%s failed for %s: %s"
              .formatted(kind, name, describe(object), error.getMessage()));
    }
  }

  static String describe(Value object) {
    String name = StoredObjects.name(object);
    return object.at("kind").text()
        + " "
        + (name.isEmpty() ? object.at("metadata").at("generateName").text() : name);
  }

  @Override
  public Optional<Policy> link(LinkContext linkage) {
    GatekeeperEnvironment environment = GatekeeperEnvironment.of(linkage);
    edit.checkProvider(environment.providers(), linkage.problems());
    return environment.mutators().isActive(this)
        ? Optional.of(new LinkedMutator(this, environment))
        : Optional.empty();
  }
}
