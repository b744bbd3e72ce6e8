package dev.fleetgate.policies.dialect.kyverno.exception;

import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.exemption.ExemptionCondition;
import dev.fleetgate.policies.spi.exemption.ExemptionScope;
import dev.fleetgate.policies.spi.exemption.Patterns;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Makes an {@link Exemption} of a PolicyException of either kind. */
public final class PolicyExceptions {
  private static final Pattern NOT_IN_KYVERNO_GLOBS = Pattern.compile("[\\[\\]{}\\\\]");

  private PolicyExceptions() {}

  /**
   * Takes the name, reason, owner and expiry from the metadata.
   *
   * @param at where the policies are named
   * @param policyGlobs in which only {@code *} and {@code ?} have a meaning
   */
  public static Exemption exemption(
      Manifest manifest, Field at, List<String> policyGlobs, ExemptionCondition condition) {
    Field metadata = manifest.root().get("metadata");
    Value annotations = metadata.get("annotations").value();
    String description = annotations.at("policies.kyverno.io/description").text().strip();
    List<String> globs =
        policyGlobs.stream()
            .map(glob -> NOT_IN_KYVERNO_GLOBS.matcher(glob).replaceAll("\\\\$0"))
            .toList();
    return new Exemption(
        (manifest.namespace().isEmpty() ? "" : manifest.namespace() + "/") + manifest.name(),
        Patterns.of(globs, at),
        ExemptionScope.EVERYTHING,
        annotations.at("fleetgate.dev/reason") instanceof StringValue reason
            ? reason.value()
            : description,
        annotations.at("fleetgate.dev/owner").text(),
        TimeToLive.expiry(metadata),
        manifest.location(),
        exempted -> Optional.empty(),
        condition,
        manifest.root().get("spec").value() instanceof MapValue spec
            ? spec.without("exceptions").without("policyRefs").without("reportResult")
            : MapValue.EMPTY);
  }
}
