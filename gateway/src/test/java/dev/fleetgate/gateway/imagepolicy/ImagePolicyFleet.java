package dev.fleetgate.gateway.imagepolicy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.gateway.testing.sigstore.TestSigner;
import dev.fleetgate.gateway.testing.sigstore.TestSigner.Format;
import dev.fleetgate.gateway.testing.sigstore.TestSigstore;
import dev.fleetgate.gateway.testing.sigstore.TestTufRepository;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A gateway with the tests' ClusterImagePolicies, and the registries that they name. */
final class ImagePolicyFleet implements AutoCloseable {
  static final String NAMESPACE =
      "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {policy.sigstore.dev/include: 'true'}}}\n";
  static final TestSigner RELEASE = TestSigner.withKey();
  static final TestSigner REVIEW = TestSigner.withKey();
  static final TestSigstore SIGSTORE = new TestSigstore();

  /** The instance in the TUF repository of the TrustRoot {@code remote}. */
  static final TestSigstore REMOTE = new TestSigstore();

  final TestRegistry registry = new TestRegistry();
  final TestRegistry failing = new TestRegistry();
  final Endpoint endpoint;

  private final TestRegistry locked = new TestRegistry();
  private final Map<String, String> lockedImages = new HashMap<>();
  private final Gateway gateway;

  ImagePolicyFleet(Workspace workspace) throws Exception {
    failing.failWith(500, "");
    for (String folder : List.of("named", "workload", "gateway")) {
      String digest = locked.push(folder + "/app", "v1");
      lockedImages.put(folder, locked.host() + "/" + folder + "/app@" + digest);
      RELEASE.sign(Format.LEGACY, digest).attachTo(lockedImage(folder));
    }
    locked.requireBasic("shop", "hunter2");
    writeCluster(workspace);
    writePolicies(workspace);
    workspace.write("trusted_root.json", SIGSTORE.trustedRoot());
    gateway =
        Gateway.start(
            workspace.write(
                "fleetgate.yaml",
                """
                version: 1
                admission: {port: 0}
                admin: {port: 0}
                sigstore: {trustedRoot: trusted_root.json}
                policySets:
                  - {name: images, path: policies.yaml}
                  - {name: logins, path: workload.yaml, imagePolicyLogins: workload}
                clusters: [{name: one, snapshot: cluster.yaml, auth: none}]
                """));
    endpoint = Endpoint.of(gateway);
  }

  /** A signed image in a registry that only the Secret {@code login} opens. */
  String lockedImage(String folder) {
    return lockedImages.get(folder);
  }

  private void writeCluster(Workspace workspace) {
    String login = "{\"auths\": {\"%s\": {\"username\": \"shop\", \"password\": \"hunter2\"}}}";
    workspace.write(
        "cluster.yaml",
        NAMESPACE
            + """
        ---
        {apiVersion: v1, kind: Secret, metadata: {name: release, namespace: cosign-system}, data: {any: %s}}
        ---
        {apiVersion: v1, kind: Secret, metadata: {name: login, namespace: shop}, data: {.dockerconfigjson: %s}}
        ---
        {apiVersion: v1, kind: ServiceAccount, metadata: {name: puller, namespace: shop}, imagePullSecrets: [{name: login}]}
        """
                .formatted(base64(RELEASE.publicKeyPem()), base64(login.formatted(locked.host()))));
  }

  private void writePolicies(Workspace workspace) throws IOException {
    Path mirror = workspace.folder().resolve("tuf");
    TestTufRepository repository = new TestTufRepository(mirror, true);
    repository.publish(REMOTE.trustedRoot(), Instant.now().plusSeconds(3600));
    String release = Json.text(new StringValue(RELEASE.publicKeyPem()));
    try (InputStream in = getClass().getResourceAsStream("/image-policies/policies.yaml")) {
      workspace.write(
          "policies.yaml",
          new String(in.readAllBytes(), UTF_8)
              .replace("$REGISTRY", registry.host())
              .replace("$FAILING", failing.host())
              .replace("$LOCKED", locked.host())
              .replace("$RELEASE", release)
              .replace("$REVIEW", Json.text(new StringValue(REVIEW.publicKeyPem())))
              .replace("$AUTHORITY", base64(SIGSTORE.authorityPem()))
              .replace("$LOG", base64(SIGSTORE.logPem()))
              .replace("$CT", base64(SIGSTORE.certificateLogPem()))
              .replace("$TIMESTAMPS", base64(SIGSTORE.timestampChainPem()))
              .replace("$MIRROR", mirror.toUri().toString())
              .replace("$FIRST_ROOT", base64(Files.readString(repository.firstRoot()))));
    }
    workspace.write(
        "workload.yaml",
        """
        apiVersion: policy.sigstore.dev/v1beta1
        kind: ClusterImagePolicy
        metadata: {name: workloads-login}
        spec: {images: [{glob: "%s/workload/**"}], authorities: [{key: {data: %s}}]}
        """
            .formatted(locked.host(), release));
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  @Override
  public void close() {
    gateway.close();
    List.of(registry, failing, locked).forEach(TestRegistry::close);
  }
}
