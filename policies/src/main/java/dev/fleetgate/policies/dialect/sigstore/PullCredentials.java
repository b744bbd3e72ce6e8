package dev.fleetgate.policies.dialect.sigstore;

import com.google.common.base.CaseFormat;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.policy.Dialect;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Whose registry logins a set's policies use. The configuration decides, and not a policy, since
 * the workloads' need the right to read every Secret of a cluster.
 */
enum PullCredentials implements Dialect.SetOption {
  /** The gateway's own, so that one verification serves the fleet. */
  GATEWAY,
  /** First the {@code imagePullSecrets} of the workload and of its service account. */
  WORKLOAD;

  static final String KEY = "imagePolicyLogins";

  private static final ObjectType SERVICE_ACCOUNT = new ObjectType("v1", "ServiceAccount");

  static PullCredentials read(Field field) {
    return field.choice(CaseFormat.LOWER_HYPHEN, GATEWAY);
  }

  static PullCredentials of(LinkContext context) {
    return context.option(PullCredentials.class).orElse(GATEWAY);
  }

  Requirements requirements(RegistryAccess access) {
    return this == GATEWAY
        ? Requirements.NONE
        : access
            .withSecrets(List.of(new RegistryAccess.PullSecret("", "")))
            .requirements()
            .and(Requirements.reading(Set.of(Read.all(SERVICE_ACCOUNT))));
  }

  RegistryAccess forPod(Value podSpec, RegistryAccess access, Evaluation evaluation) {
    if (this == GATEWAY) {
      return access;
    }
    String namespace = evaluation.request().namespace();
    String name = podSpec.at("serviceAccountName").text();
    Value account =
        evaluation.read(
            new FactKey.Named(SERVICE_ACCOUNT, namespace, name.isEmpty() ? "default" : name));
    return access.withSecrets(
        Stream.concat(Stream.of(podSpec), Stream.ofNullable(account))
            .flatMap(holder -> holder.at("imagePullSecrets").items().stream())
            .map(secret -> secret.at("name").text())
            .filter(secret -> !secret.isEmpty())
            .distinct()
            .map(secret -> new RegistryAccess.PullSecret(namespace, secret))
            .toList());
  }
}
