package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.shared.CelChecks;
import dev.fleetgate.policies.dialect.shared.MatchResources;
import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.policy.LinkContext;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a ValidatingPolicy and a MutatingPolicy have in common, apart from their expressions.
 *
 * @param match with the controllers that autogen adds
 * @param ignoreErrors the {@code failurePolicy} is Ignore
 */
record CelPolicyHead(
    Identity identity,
    MatchResources match,
    List<String> controllers,
    boolean ignoreErrors,
    boolean atAdmission,
    boolean inBackground,
    Location location) {
  private static final List<String> KEYS =
      List.of(
          "matchConstraints",
          "matchConditions",
          "variables",
          "failurePolicy",
          "autogen",
          "evaluation",
          "webhookConfiguration");

  /** The namespace is empty for a cluster-wide kind. */
  record Identity(String kind, String namespace, String name) {
    boolean namespaced() {
      return kind.startsWith("Namespaced");
    }

    /** Its namespace is not among them, since another policy may be called the same. */
    List<String> shortNames() {
      return List.of(kind, name);
    }

    @Override
    public String toString() {
      return kind + "/" + (namespaced() ? namespace + "/" : "") + name;
    }
  }

  /**
   * @param nativeKind the key under {@code autogen} that has Kyverno write a native policy
   * @param ownKeys those of the spec that only this kind has
   */
  static CelPolicyHead read(Manifest manifest, String nativeKind, String... ownKeys) {
    Field spec = manifest.root().get("spec").required();
    spec.keys(Stream.concat(KEYS.stream(), Stream.of(ownKeys)).toArray(String[]::new));
    Field constraints = spec.get("matchConstraints").required();
    if (constraints.present()) {
      constraints.get("resourceRules").nonEmptyList();
    }
    MatchResources match = MatchResources.read(constraints);
    Field autogen = spec.get("autogen").keys("podControllers", nativeKind);
    isEnabled(autogen.get(nativeKind), false);
    List<String> controllers = CelAutogen.controllers(autogen.get("podControllers"), match);
    spec.get("webhookConfiguration").keys("timeoutSeconds").get("timeoutSeconds").integer(1, 30, 0);
    Field evaluation = spec.get("evaluation");
    evaluation.keys("mode", "admission", "background", "mutateExisting");
    if (evaluation.get("mode").oneOf(List.of("Kubernetes", "JSON")).equals("JSON")) {
      CelRefusals.refuse(
          manifest,
          evaluation.get("mode"),
          "JSON mode",
          "it judges JSON payloads, and Fleetgate judges only requests to an API server");
    }
    return new CelPolicyHead(
        identity(manifest),
        CelAutogen.extend(match, controllers),
        controllers,
        CelChecks.ignoresErrors(spec),
        isEnabled(evaluation.get("admission"), true),
        isEnabled(evaluation.get("background"), true),
        manifest.location());
  }

  private static Identity identity(Manifest manifest) {
    String kind = manifest.type().kind();
    Identity identity = new Identity(kind, manifest.namespace(), manifest.name());
    Field metadata = manifest.root().get("metadata");
    if (!manifest.name().isEmpty() && !KubernetesNames.isDnsSubdomain(manifest.name())) {
      metadata.get("name").error("must be lower-case letters, digits, '-' and '.'");
    }
    if (!identity.namespaced()) {
      return new Identity(kind, "", manifest.name());
    }
    if (manifest.namespace().isEmpty()) {
      metadata.warn("has no namespace, so the policy applies in \"default\"");
      return new Identity(kind, "default", manifest.name());
    } else if (!KubernetesNames.isDnsLabel(manifest.namespace())) {
      metadata.get("namespace").error("no namespace can have this name");
    }
    return identity;
  }

  CelPolicyHead withMatch(MatchResources other) {
    return new CelPolicyHead(
        identity, other, controllers, ignoreErrors, atAdmission, inBackground, location);
  }

  static boolean isEnabled(Field setting, boolean otherwise) {
    Field enabled = setting.keys("enabled").get("enabled");
    return enabled.present() ? enabled.flag() : otherwise;
  }

  /** A policy that is off at admission still runs in audits and tests. */
  boolean runsFor(LinkContext context) {
    return atAdmission || context.purpose() != LinkContext.Purpose.ADMISSION;
  }
}
