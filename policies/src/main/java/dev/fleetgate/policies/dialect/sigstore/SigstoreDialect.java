package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Refusal;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.spi.policy.Dialect;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Reads the kinds of Sigstore's policy controller, and its ConfigMap. */
public final class SigstoreDialect implements Dialect {
  private static final String GROUP = "policy.sigstore.dev";

  /** Also claims a misspelt group, or the policy would be taken for an unused object. */
  @Override
  public boolean claims(Manifest manifest) {
    ObjectType type = manifest.type();
    return ("." + type.group()).endsWith(".sigstore.dev")
        || (type.kind().equals(ClusterImagePolicy.KIND) && Spelling.isNear(type.group(), GROUP))
        || PolicyControllerConfig.isOf(manifest);
  }

  @Override
  public List<PolicyPart> compile(Manifest manifest) {
    if (PolicyControllerConfig.isOf(manifest)) {
      return List.of(
          PolicyControllerConfig.read(manifest), new UnmatchedImages.Part(manifest.location()));
    }
    Field root = manifest.root().keys("apiVersion", "kind", "metadata", "spec", "status");
    root.get("metadata").get("name").requiredString();
    String kind =
        root.get("kind").required().oneOf(List.of(ClusterImagePolicy.KIND, TrustRootSpec.KIND));
    if (kind.equals(TrustRootSpec.KIND)) {
      root.get("apiVersion").oneOf(List.of(GROUP + "/v1alpha1"));
      return List.of(TrustRootSpec.read(manifest));
    } else if (!kind.equals(ClusterImagePolicy.KIND)) {
      return List.of();
    }
    root.get("apiVersion").oneOf(List.of(GROUP + "/v1beta1", GROUP + "/v1alpha1"));
    ClusterImagePolicy policy =
        root.readOrNull(
            own ->
                ClusterImagePolicy.read(new Manifest(own, manifest.type(), "", manifest.name())));
    return policy == null
        ? List.of()
        : List.of(
            policy,
            new TagPinner.Part(policy),
            new UnmatchedImages.Part(manifest.location()),
            policy.namedRegistries());
  }

  @Override
  public Map<String, Function<Field, SetOption>> setOptions() {
    return Map.of(
        IncludedNamespaces.KEY,
        field -> new IncludedNamespaces(LabelSelector.read(field)),
        PullCredentials.KEY,
        PullCredentials::read);
  }

  /** Refuses a feature of the policy controller, by its key. */
  static void refuse(Field field, Manifest manifest, String feature, String reason) {
    field.refuse(new Refusal(manifest.toString(), "", feature, reason));
  }
}
