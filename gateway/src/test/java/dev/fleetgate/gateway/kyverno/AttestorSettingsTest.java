package dev.fleetgate.gateway.kyverno;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.cli.Ran;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.gateway.testing.sigstore.TestSigner;
import dev.fleetgate.gateway.testing.sigstore.TestSigner.Format;
import dev.fleetgate.gateway.testing.sigstore.TestSigstore;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each setting of an attestor reaches the verification of real signatures. A case is a policy and a
 * Pod in a namespace of their own.
 */
class AttestorSettingsTest {
  private static final String IDENTITY =
      "issuer: 'https://ci.example', subject: 'https://git.example/shop'";
  private static final String NO_LOG = "rekor: {ignoreTlog: true}";

  private final Workspace workspace;
  private final SignedImages images = new SignedImages();
  private final TestSigstore sigstore = new TestSigstore();
  private final TestSigstore another = new TestSigstore();
  private final TestSigner keyless =
      TestSigner.keyless(sigstore, "https://git.example/shop", "https://ci.example");
  private final StringBuilder policies = new StringBuilder();
  private final StringBuilder pods = new StringBuilder();
  private final StringBuilder state = new StringBuilder();
  private final Map<String, String> expected = new TreeMap<>();

  AttestorSettingsTest(@TempDir Path folder) {
    workspace = new Workspace(folder);
  }

  @AfterEach
  void stop() {
    images.close();
  }

  private static String quoted(String pem) {
    return Json.text(new StringValue(pem));
  }

  private static String trusting(TestSigstore logs, TestSigstore authority) {
    return "roots: %s, rekor: {pubkey: %s}, ctlog: {pubkey: %s}"
        .formatted(
            quoted(authority.authorityPem()),
            quoted(logs.logPem()),
            quoted(logs.certificateLogPem()));
  }

  private String signedBy(TestSigner signer, Format format) {
    String digest = images.push("image-" + expected.size());
    signer.sign(format, digest).attachTo(images.at(digest));
    return images.at(digest);
  }

  private void add(String name, String verdict, String image, String policy) {
    expected.put(name, verdict);
    policies.append(policy);
    pods.append("---\n").append(SignedImages.pod(name, "web", image));
    state.append("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n".formatted(name));
  }

  private void classic(String name, String verdict, String image, String entry, String more) {
    add(
        name,
        verdict,
        image,
        images.verifying(name, "attestors: [{entries: [{%s}]}], %s".formatted(entry, more)));
  }

  private void inCel(String name, String verdict, String image, String cosign) {
    add(
        name,
        verdict,
        image,
        """
        ---
        apiVersion: policies.kyverno.io/v1
        kind: NamespacedImageValidatingPolicy
        metadata: {name: signed, namespace: %s}
        spec:
          matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
          autogen: {podControllers: {controllers: []}}
          matchImageReferences: [{glob: '%s/*'}]
          attestors: [{name: own, cosign: {%s}}]
          validations: [{expression: 'images.containers.all(i, verifyImageSignatures(i, [attestors.own]) > 0)'}]
        """
            .formatted(name, images.registry.host(), cosign));
  }

  /** The configured root keeps the gateway from asking Sigstore's public repository. */
  private void expectVerdicts() {
    workspace.write("policies/all.yaml", policies.toString());
    workspace.write("state.yaml", state.toString());
    workspace.write("root.json", sigstore.trustedRoot());
    Path config =
        workspace.write(
            "fleetgate.yaml",
            """
            version: 1
            sigstore: {trustedRoot: root.json}
            policySets: [{name: all, path: policies}]
            clusters: [{name: one, snapshot: state.yaml, auth: none}]
            """);
    Ran ran =
        Ran.command(
            "review",
            config,
            "--cluster",
            "one",
            "--output",
            "json",
            workspace.write("pods.yaml", pods.toString()));
    assertThat(ran.out()).as("%s", ran).isNotEmpty();
    Map<String, String> actual = new TreeMap<>();
    for (Value review : Json.parse(ran.out()).at("reviews").items()) {
      actual.put(review.at("namespace").text(), review.at("verdict").text());
    }
    assertThat(actual).as(ran.out()).isEqualTo(expected);
  }

  @Test
  void keylessSignersNeedTheirAuthorityAndTheirLogs() {
    String legacy = signedBy(keyless, Format.LEGACY);
    String own = "keyless: {" + IDENTITY + ", %s}";
    classic("configured", "allowed", legacy, own.formatted(""), "");
    classic("inline", "allowed", legacy, own.formatted(trusting(sigstore, sigstore)), "");
    classic("other-log", "denied", legacy, own.formatted(trusting(another, sigstore)), "");
    classic("other-roots", "denied", legacy, own.formatted(trusting(sigstore, another)), "");
    classic(
        "other-subject",
        "denied",
        legacy,
        "keyless: {issuer: '*', subject: 'https://git.example/lab*'}",
        "");
    classic("only-bundles", "denied", legacy, own.formatted(""), "type: SigstoreBundle");
    classic(
        "bundle",
        "allowed",
        signedBy(keyless, Format.BUNDLE),
        own.formatted(""),
        "type: SigstoreBundle");
    String stamped =
        own.formatted("ctlog: {tsaCertChain: " + quoted(sigstore.timestampChainPem()) + "}");
    classic("not-stamped", "denied", legacy, stamped, "");
    classic(
        "stamped", "allowed", signedBy(keyless.stampedBy(sigstore), Format.LEGACY), stamped, "");
    String identities = "keyless: {identities: [{" + IDENTITY + "}], %s}";
    inCel("cel", "allowed", legacy, identities.formatted(""));
    inCel(
        "cel-other-roots",
        "denied",
        legacy,
        identities.formatted("roots: " + quoted(another.authorityPem())));
    inCel(
        "cel-other-log",
        "denied",
        legacy,
        identities.formatted("") + ", ctlog: {rekorPubKey: " + quoted(another.logPem()) + "}");
    expectVerdicts();
  }

  @Test
  void keysAndCertificatesHaveTheirSettings() {
    String keys = "keys: {publicKeys: " + quoted(images.signer.publicKeyPem()) + ", %s}";
    String plain = images.tagged("signed");
    classic("not-logged", "denied", plain, keys.formatted(""), "");
    classic(
        "logged",
        "allowed",
        signedBy(images.signer.loggingTo(sigstore), Format.LEGACY),
        keys.formatted(""),
        "");
    classic(
        "key-bundle",
        "allowed",
        signedBy(images.signer, Format.BUNDLE),
        keys.formatted(NO_LOG),
        "");
    TestSigner longer = TestSigner.withKey().hashing("SHA512");
    String sha512 = signedBy(longer, Format.LEGACY);
    classic(
        "hash",
        "allowed",
        sha512,
        "keys: {publicKeys: %s, %s}, signatureAlgorithm: sha512"
            .formatted(quoted(longer.publicKeyPem()), NO_LOG),
        "");
    classic(
        "other-hash",
        "denied",
        sha512,
        "keys: {publicKeys: %s, %s}".formatted(quoted(longer.publicKeyPem()), NO_LOG),
        "");

    String apart = images.push("apart");
    String repository = images.registry.host() + "/signatures";
    images.signer.sign(Format.LEGACY, apart).attachTo(repository + "@" + apart);
    classic(
        "repository",
        "allowed",
        images.at(apart),
        keys.formatted(NO_LOG),
        "repository: '" + repository + "'");
    classic("no-repository", "denied", images.at(apart), keys.formatted(NO_LOG), "");
    String key = "key: {data: " + quoted(images.signer.publicKeyPem()) + "}";
    inCel("cel-not-logged", "denied", plain, key);
    inCel(
        "cel-source",
        "allowed",
        images.at(apart),
        key + ", ctlog: {insecureIgnoreTlog: true}, source: {repository: '" + repository + "'}");

    String certified = signedBy(keyless, Format.LEGACY);
    String leaf = quoted(keyless.certificatePem());
    classic("certificate", "allowed", certified, "certificates: {cert: " + leaf + "}", "");
    classic(
        "chain",
        "allowed",
        certified,
        "certificates: {certChain: " + quoted(sigstore.authorityPem()) + "}",
        "");
    classic(
        "other-chain",
        "denied",
        certified,
        "certificates: {certChain: " + quoted(another.authorityPem()) + "}",
        "");
    inCel("cel-certificate", "allowed", certified, "certificate: {cert: {value: " + leaf + "}}");
    expectVerdicts();
  }
}
