package dev.fleetgate.policies.gatekeeper;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.policy.Finding;
import dev.fleetgate.policies.policy.Linkage;
import dev.fleetgate.policies.policy.Part;
import dev.fleetgate.policies.policy.Policy;
import dev.fleetgate.policies.source.Field;
import dev.fleetgate.policies.source.Manifest;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.Value;
import java.util.Map;
import java.util.Set;

/** A constraint, before it meets its template. */
record Constraint(
    Manifest manifest,
    MapValue object,
    Match match,
    Map<Linkage.Purpose, Set<Finding.Action>> actions)
    implements Part.Binding {
  static Constraint read(Manifest manifest) {
    Field spec = manifest.root().get("spec");
    spec.strict().keys("match", "parameters", "enforcementAction", "scopedEnforcementActions");
    return new Constraint(
        manifest,
        manifest.stored().without("status"),
        Match.read(spec.get("match")),
        Actions.read(spec));
  }

  @Override
  public Part.Id definition() {
    return new Part.Id(Template.KIND, manifest.type().kind());
  }

  @Override
  public boolean needsDefinition() {
    return true;
  }

  @Override
  public Policy bind(Part.Definition definition, Linkage linkage) {
    Template template = (Template) definition;
    MapValue complete = object;
    if (object.at("spec") instanceof MapValue spec) {
      Value parameters =
          template
              .parameters()
              .conform(
                  manifest.root().reportingTo(linkage.problems()).get("spec").get("parameters"));
      complete =
          object.with(
              "spec",
              parameters.isNull()
                  ? spec.without("parameters")
                  : spec.with("parameters", parameters));
    }
    Environment environment = Environment.of(linkage);
    return new BoundConstraint(
        manifest.name(),
        template,
        match,
        requireNonNull(actions.get(linkage.purpose())),
        template.code().bind(complete, environment, linkage.problems()),
        environment,
        manifest.location());
  }
}
