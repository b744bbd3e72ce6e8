package dev.fleetgate.gateway.kyverno;

import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.sigstore.TestKeys;
import dev.fleetgate.gateway.testing.sigstore.TestSigner;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import java.security.KeyPair;
import java.util.Map;
import java.util.stream.Stream;

/** A registry on loopback whose repository {@code app} has a tag for each way to be signed. */
final class SignedImages implements AutoCloseable {
  static final String SCAN = "https://example.com/scan/v1";

  final TestRegistry registry = new TestRegistry();
  private final KeyPair keys = TestKeys.ecdsa();
  final TestSigner signer = TestSigner.withKey(keys);
  final TestSigner other = TestSigner.withKey();

  SignedImages() {
    String signed = push("signed", TestSigner.withKey(keys).annotating("env", "prod"));
    push("unsigned");
    push("other", other);
    push("both", signer, other);
    signer.sign(TestSigner.Format.LEGACY, signed).attachTo(at(push("tampered")));
    sign(pushIndex("index", push("unsigned-child")), signer);
    pushIndex("children", signed);
    attest(push("clean", signer), 0);
    attest(push("flawed", signer), 3);
  }

  String push(String tag, TestSigner... signers) {
    String digest = registry.push("app", tag, "{\"User\": \"" + tag + "\"}");
    Stream.of(signers).forEach(each -> sign(digest, each));
    return digest;
  }

  private String pushIndex(String tag, String child) {
    return registry.pushIndex("app", tag, Map.of("amd64", child));
  }

  private void sign(String digest, TestSigner by) {
    by.sign(TestSigner.Format.LEGACY, digest).attachTo(at(digest));
  }

  private void attest(String digest, int critical) {
    signer
        .attest(TestSigner.Format.LEGACY, digest, SCAN, "{\"critical\": " + critical + "}")
        .attachTo(at(digest));
  }

  String at(String digest) {
    return registry.host() + "/app@" + digest;
  }

  String tagged(String tag) {
    return registry.host() + "/app:" + tag;
  }

  /** An item of {@code entries} that needs no log, so that Kyverno calls nothing else. */
  static String entry(TestSigner signer) {
    return "{keys: {publicKeys: %s, rekor: {ignoreTlog: true, url: 'http://127.0.0.1:1'}, ctlog: {ignoreSCT: true}}}"
        .formatted(Json.text(new StringValue(signer.publicKeyPem())));
  }

  /**
   * A ClusterPolicy for the Pods of the namespace of its name. It has one rule, whose keys {@code
   * body} gives in flow style.
   */
  static String policy(String name, String body) {
    return """
        ---
        apiVersion: kyverno.io/v1
        kind: ClusterPolicy
        metadata: {name: %1$s}
        spec:
          validationFailureAction: Enforce
          rules: [{name: r, match: {any: [{resources: {kinds: [Pod], namespaces: [%1$s]}}]}, %2$s}]
        """
        .formatted(name, body);
  }

  /** One with an item of {@code verifyImages} for this registry, which has these keys too. */
  String verifying(String name, String keys) {
    return policy(
        name, "verifyImages: [{imageReferences: ['%s/*'], %s}]".formatted(registry.host(), keys));
  }

  static String pod(String namespace, String name, String image) {
    return """
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "%s", "name": "%s"},
         "spec": {"containers": [{"name": "main", "image": "%s"}]}}
        """
        .formatted(namespace, name, image);
  }

  @Override
  public void close() {
    registry.close();
  }
}
