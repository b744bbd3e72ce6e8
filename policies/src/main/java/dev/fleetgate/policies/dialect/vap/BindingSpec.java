package dev.fleetgate.policies.dialect.vap;

import dev.fleetgate.policies.dialect.shared.MatchResources;
import dev.fleetgate.policies.dialect.shared.ParamRef;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import org.jspecify.annotations.Nullable;

/** What validating and mutating bindings have in common. */
record BindingSpec(
    String name,
    String policyName,
    MatchResources match,
    @Nullable ParamRef paramRef,
    Location location) {
  static BindingSpec read(String name, Field spec) {
    return new BindingSpec(
        name,
        KubernetesDialect.name(spec.get("policyName")),
        MatchResources.read(spec.get("matchResources")),
        ParamRef.read(spec.get("paramRef")),
        spec.location());
  }
}
