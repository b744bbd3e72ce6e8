package dev.fleetgate.gateway.externaldata;

import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Reviews;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The files of a fleet whose policies call a {@link TestProvider}. */
record ProviderFleet(Workspace workspace, TestProvider provider) {
  /** It looks only at the errors of keys, so any other failure would pass in Gatekeeper. */
  static final String TEMPLATE =
      """
      apiVersion: templates.gatekeeper.sh/v1
      kind: ConstraintTemplate
      metadata: {name: checked}
      spec:
        crd:
          spec:
            names: {kind: Checked}
            validation: {openAPIV3Schema: {type: object, properties: {provider: {type: string}}}}
        targets:
          - target: admission.k8s.gatekeeper.sh
            rego: |
              package checked

              keys[key] { key := input.review.object.spec.containers[_].image }
              keys[key] { key := input.review.object.stringData[_] }

              violation[{"msg": concat(" ", error)}] {
                error := external_data({"provider": input.parameters.provider, "keys": keys}).errors[_]
              }
      """;

  /** Writes a cluster with these namespaces, and has the provider trust the gateway's own CA. */
  static ProviderFleet in(Path folder, TestProvider provider, String... namespaces) {
    Workspace workspace = new Workspace(folder);
    workspace.write(
        "cluster.yaml",
        Stream.of(namespaces)
            .map("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n---\n"::formatted)
            .collect(
                Collectors.joining(
                    "",
                    "",
                    Json.text(
                        pod("bad-stored")
                            .with(
                                "metadata",
                                Json.parse("{\"name\": \"old\", \"namespace\": \"shop\"}"))))));
    provider.clientAuthority = workspace.authority();
    return new ProviderFleet(workspace, provider);
  }

  static String constraint(String namespace, String provider) {
    return """
        apiVersion: constraints.gatekeeper.sh/v1beta1
        kind: Checked
        metadata: {name: in-%1$s}
        spec:
          match: {namespaces: [%1$s], kinds: [{apiGroups: [""], kinds: [Pod, Secret]}]}
          parameters: {provider: %2$s}
        """
        .formatted(namespace, provider);
  }

  static String mutator(String namespace, String externalData) {
    return """
        apiVersion: mutations.gatekeeper.sh/v1
        kind: Assign
        metadata: {name: in-%1$s}
        spec:
          applyTo: [{groups: [""], versions: [v1], kinds: [Pod]}]
          match: {namespaces: [%1$s]}
          location: "spec.containers[name: *].image"
          parameters: {assign: {externalData: {%2$s}}}
        """
        .formatted(namespace, externalData);
  }

  Path write(String file, String... documents) {
    return workspace.write(file, String.join("---\n", documents));
  }

  /** In the sets, ADDRESS stands for the provider's. */
  Path configure(String sets, String more) {
    workspace.write("admin.token", "admin-token");
    return workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: 0}
        admin: {port: 0, tokenFile: admin.token}
        decisions: {record: all}
        policySets: [%s]
        clusters: [{name: one, snapshot: cluster.yaml, auth: none}, {name: two, snapshot: cluster.yaml, auth: none}]
        %s
        """
            .formatted(sets.replace("ADDRESS", "\"" + provider.address() + "\""), more));
  }

  private static MapValue pod(String... images) {
    Value containers =
        ListValue.from(
            List.of(images),
            image -> MapValue.builder().put("name", "for-" + image).put("image", image).build());
    return ((MapValue) Json.parse(Reviews.pod("web", "gold")))
        .with("spec", MapValue.builder().put("containers", containers).build());
  }

  static MapValue request(String namespace, String... images) {
    return Reviews.request(namespace, "gold").with("object", pod(images));
  }

  static String verdict(Endpoint gateway, String cluster, String namespace, String... images) {
    return Endpoint.verdict(gateway.validate(cluster, request(namespace, images)));
  }
}
