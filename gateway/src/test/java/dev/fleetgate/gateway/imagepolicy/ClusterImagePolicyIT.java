package dev.fleetgate.gateway.imagepolicy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.gateway.testing.sigstore.TestSigner;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Response;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a real API server stores and refuses under a ClusterImagePolicy. */
class ClusterImagePolicyIT {
  private static final String NAMESPACE = "/api/v1/namespaces/cluster-image-policy";
  private static final String PODS = NAMESPACE + "/pods";
  private static final String JOB = "/apis/batch/v1/namespaces/cluster-image-policy/jobs/once";
  private static final String POD =
      "{metadata: {name: %s, finalizers: [%s]}, spec: {containers: [{name: main, image: '%s'}]}}";

  private final LiveCluster cluster = LiveCluster.named("one");
  private final ControlPlane api = cluster.api();
  private final TestSigner signer = TestSigner.withKey();

  @Test
  void itStoresTheVerifiedDigestAndTrapsNoUpdate(@TempDir Path folder) throws Exception {
    Workspace workspace = new Workspace(folder);
    api.apply(
            NAMESPACE,
            "{apiVersion: v1, kind: Namespace, metadata: {name: cluster-image-policy, labels: {policy.sigstore.dev/include: 'true'}}}")
        .orFail();
    try (TestRegistry registry = new TestRegistry();
        Gateway gateway = Gateway.start(configure(workspace, registry))) {
      String signed = registry.host() + "/app:signed";
      String unsigned = registry.host() + "/app:unsigned";
      String pinned = signed + "@" + pushSigned(registry);
      registry.push("app", "unsigned");
      api.post(PODS, POD.formatted("older", "example.com/hold", unsigned)).orFail();
      cluster.register(
          Endpoint.of(gateway).whenReady(),
          workspace,
          "v1",
          "pods, pods/ephemeralcontainers, jobs");
      try {
        assertThat(imageIn(api.post(PODS, POD.formatted("web", "", signed)), "containers"))
            .isEqualTo(pinned);
        assertThat(LiveCluster.outcome(api.post(PODS, POD.formatted("other", "", unsigned))))
            .contains("failed policy: released");
        assertThat(LiveCluster.outcome(debug(unsigned)))
            .contains("spec.ephemeralContainers[0].image");
        assertThat(imageIn(debug(signed), "ephemeralContainers")).isEqualTo(pinned);

        api.delete(PODS + "/older").orFail();
        api.mergePatch(PODS + "/older", "{\"metadata\": {\"finalizers\": null}}").orFail();

        applyJob(signed).orFail();
        pushSigned(registry);
        assertThat(applyJob(signed).orFail().body())
            .as("a template that cannot change")
            .contains(pinned);
      } finally {
        cluster.unregister();
        api.delete(PODS);
        api.delete(JOB + "?propagationPolicy=Background");
      }
    }
  }

  private Path configure(Workspace workspace, TestRegistry registry) {
    workspace.write(
        "policy.yaml",
        """
        apiVersion: policy.sigstore.dev/v1beta1
        kind: ClusterImagePolicy
        metadata: {name: released}
        spec: {images: [{glob: "%s/**"}], authorities: [{key: {data: %s}}]}
        """
            .formatted(registry.host(), Json.text(new StringValue(signer.publicKeyPem()))));
    return workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: 0}
        admin: {port: 0}
        registries: {tagTtl: 0}
        policySets: [{name: images, path: policy.yaml}]
        clusters: [%s]
        """
            .formatted(cluster.configured(workspace, api.admin().kubeconfig(), "")));
  }

  private String pushSigned(TestRegistry registry) {
    String digest = registry.push("app", "signed");
    signer.sign(TestSigner.Format.LEGACY, digest).attachTo(registry.host() + "/app@" + digest);
    return digest;
  }

  private Response debug(String image) {
    return api.mergePatch(
        PODS + "/older/ephemeralcontainers",
        "{\"spec\": {\"ephemeralContainers\": [{\"name\": \"debug\", \"image\": \""
            + image
            + "\"}]}}");
  }

  private Response applyJob(String image) {
    return api.apply(
        JOB,
        """
        {apiVersion: batch/v1, kind: Job, metadata: {name: once},
         spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: '%s'}]}}}}
        """
            .formatted(image));
  }

  private static String imageIn(Response stored, String list) {
    return Json.parse(stored.orFail().body()).at("spec").at(list).items().get(0).at("image").text();
  }
}
