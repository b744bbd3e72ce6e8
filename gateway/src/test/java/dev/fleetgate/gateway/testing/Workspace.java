package dev.fleetgate.gateway.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder with a configuration and the files that it names. */
public record Workspace(Path folder) {
  /**
   * Denies a Pod unless its label "tier" is the one that the ConfigMap "tier" of its namespace
   * names.
   */
  public static final String TIER_POLICY =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicy
      metadata: {name: tier}
      spec:
        paramKind: {apiVersion: v1, kind: ConfigMap}
        matchConstraints:
          namespaceSelector: {matchLabels: {guarded: "true"}}
          resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
        validations:
          - expression: object.metadata.labels.tier == params.data.tier
            messageExpression: "'the tier must be ' + params.data.tier"
      ---
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingAdmissionPolicyBinding
      metadata: {name: tier}
      spec:
        policyName: tier
        validationActions: [Deny]
        paramRef: {name: tier, parameterNotFoundAction: Deny}
      """;

  /**
   * A policy and its binding, for every operation on everything. {@code spec} is YAML in flow
   * style.
   */
  public static String policy(String name, String action, String spec) {
    return """
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: %1$s}
        spec: {%3$s,
          matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"]}]}}
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicyBinding
        metadata: {name: %1$s}
        spec: {policyName: %1$s, validationActions: [%2$s]}
        """
        .formatted(name, action, spec);
  }

  /**
   * A policy and its binding that deny the creation of a core resource. {@code spec} and {@code
   * binding} add fields; lines after the first of {@code spec} are indented by two spaces.
   */
  public static String onCreate(String name, String resource, String spec, String binding) {
    return """
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: %1$s}
        spec:
          matchConstraints:
            resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [%2$s]}]
          %3$s
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicyBinding
        metadata: {name: %1$s}
        spec: {policyName: %1$s, validationActions: [Deny], %4$s}
        """
        .formatted(name, resource, spec, binding);
  }

  public static String denyAll(String message) {
    return policy(
        "deny", "Deny", "validations: [{expression: 'false', message: '" + message + "'}]");
  }

  /** A snapshot with the namespace "shop", guarded by {@link #TIER_POLICY}. */
  public static String shop(String tier) {
    return """
        {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {guarded: "true"}}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: tier, namespace: shop}, data: {tier: %s}}
        """
        .formatted(tier);
  }

  public Path write(String name, String content) {
    try {
      Path file = folder.resolve(name);
      Files.createDirectories(file.getParent());
      return Files.writeString(file, content);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Writes {@code fleetgate.yaml}: free ports, these clusters, and the set in {@code policies}. */
  public Path configure(String... clusters) {
    return write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: 0}
        admin: {port: 0}
        policySets: [{name: all, path: policies}]
        clusters: [%s]
        """
            .formatted(String.join(", ", clusters)));
  }

  public Path config() {
    return folder.resolve("fleetgate.yaml");
  }

  public Path authority() {
    return folder.resolve("kept/ca.crt");
  }
}
