package dev.fleetgate.gateway.image.sigstore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.sigstore.TestKeys;
import dev.fleetgate.gateway.testing.sigstore.TestSignature;
import dev.fleetgate.gateway.testing.sigstore.TestSigner;
import dev.fleetgate.gateway.testing.sigstore.TestSigner.Format;
import dev.fleetgate.gateway.testing.sigstore.TestSigstore;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Identity;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TextMatch;
import dev.fleetgate.policies.spi.signature.Trust;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verifier;
import dev.fleetgate.registry.testbed.Binaries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Fleetgate and cosign judge the same images. cosign is given no service but the test's registry.
 */
class CosignVerdictsIT {
  private static final String REVIEW = "https://example.com/review/v1";
  private static final String SUBJECT = "https://ci.example.com/release";
  private static final String ISSUER = "https://issuer.example.com";
  private static final String WITH_KEY = "--key=cosign.pub --insecure-ignore-tlog";
  private static final TestSigstore SIGSTORE = new TestSigstore();

  @TempDir private static Path folder;
  private static Path cosign;
  private static VerifyingFleet fleet;
  private static String publicKey;

  private final TestRegistry registry = new TestRegistry();

  @BeforeAll
  static void start() throws IOException {
    Files.writeString(folder.resolve("trusted_root.json"), SIGSTORE.trustedRoot());
    Files.writeString(folder.resolve("review.json"), "{\"approved\": true}");
    fleet = new VerifyingFleet(folder, "{trustedRoot: trusted_root.json}");
    cosign = Binaries.find("cosign");
    assertThat(cosign("generate-key-pair")).isEmpty();
    publicKey = Files.readString(folder.resolve("cosign.pub"));
  }

  @AfterAll
  static void stop() {
    fleet.close();
  }

  @AfterEach
  void stopRegistry() {
    registry.close();
  }

  /** Its output if it fails. No argument has a space. */
  private static Optional<String> cosign(String arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(cosign.toString()));
    command.addAll(List.of(arguments.split(" ")));
    Path output = folder.resolve("cosign.txt");
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("HOME", folder.toString());
    builder.environment().put("COSIGN_PASSWORD", "");
    builder.environment().put("TUF_MIRROR", folder.toUri().toString());
    Process process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      int status = process.onExit().orTimeout(60, TimeUnit.SECONDS).join().exitValue();
      return status == 0 ? Optional.empty() : Optional.of(Files.readString(output));
    } finally {
      process.destroyForcibly();
    }
  }

  private static void sign(String command, String key, Format format, String image)
      throws IOException {
    String offline = "--key=" + key + ".key --yes --use-signing-config=false --tlog-upload=false";
    assertThat(
            cosign(
                "%s %s --new-bundle-format=%s %s"
                    .formatted(command, offline, format == Format.BUNDLE, image)))
        .isEmpty();
  }

  private static void bothSay(
      boolean valid, String command, Verifier.Builder verifier, String image) throws IOException {
    Optional<String> refusal =
        cosign(command + " --offline --trusted-root=trusted_root.json " + image);
    assertThat(refusal.isEmpty()).as("cosign %s: %s", command, refusal).isEqualTo(valid);
    assertThat(fleet.verdict(image, verifier))
        .matches(valid ? "verified" : "no (matching )?(sig|att).*");
  }

  private static Verifier.Builder key() {
    return Verifier.of(new Signer.Key(publicKey)).trust(Trust.SIGNATURE_ONLY);
  }

  private String image(String digest) {
    return registry.host() + "/app@" + digest;
  }

  @ParameterizedTest
  @EnumSource
  void imagesThatCosignSignsWithAKey(Format format) throws IOException {
    String child = registry.push("app", "");
    String index = registry.pushIndex("app", "v1", Map.of("arm64", child));
    sign("sign -a stage=prod", "cosign", format, image(index));
    String verify = "verify " + WITH_KEY;
    bothSay(
        true, verify + " -a stage=prod", key().annotations(Map.of("stage", "prod")), image(index));
    bothSay(
        false, verify + " -a stage=dev", key().annotations(Map.of("stage", "dev")), image(index));
    // The index's signature does not cover its platforms.
    bothSay(false, verify, key(), image(child));

    String wronglySigned = registry.push("app", "");
    TestSigner.withKey().sign(format, wronglySigned).attachTo(image(wronglySigned));
    bothSay(false, verify, key(), image(wronglySigned));

    // Another image has taken the place of the signed one, and its signatures were moved to it.
    String tampered = registry.push("app", "v1");
    String suffix = format == Format.LEGACY ? ".sig" : "";
    registry.tag(
        "app",
        tampered.replace(':', '-') + suffix,
        registry.resolve("app", index.replace(':', '-') + suffix));
    bothSay(false, verify, key(), image(tampered));
  }

  @ParameterizedTest
  @EnumSource
  void signaturesWhoseLayerIsChangedOrGone(Format format) throws IOException {
    TestSigner signer = TestSigner.withKey();
    Files.writeString(folder.resolve("other.pub"), signer.publicKeyPem());
    String verify = "verify --key=other.pub --insecure-ignore-tlog";
    Verifier.Builder verifier =
        Verifier.of(new Signer.Key(signer.publicKeyPem())).trust(Trust.SIGNATURE_ONLY);
    bothSay(true, verify, verifier, signedBy(signer, format));
    for (boolean gone : List.of(false, true)) {
      String digest = registry.push("app", "");
      TestSignature signature = signer.sign(format, digest);
      signature.attachTo(image(digest));
      String layer = signature.layer().digest();
      if (gone) {
        registry.intercept(
            call -> call.path().endsWith(layer) ? new TestRegistry.Response(404, "") : null);
      } else {
        registry.replace(layer, signer.sign(format, "sha256:" + "0".repeat(64)).bytes());
      }
      bothSay(false, verify, verifier, image(digest));
    }
  }

  @ParameterizedTest
  @EnumSource
  void attestationsThatCosignMakes(Format format) throws IOException {
    registry.serveReferrers();
    String child = registry.push("app", "");
    String index = registry.pushIndex("app", "v1", Map.of("arm64", child));
    sign("attest --predicate=review.json --type=" + REVIEW, "cosign", format, image(child));
    String verify = "verify-attestation " + WITH_KEY + " --type=" + REVIEW;
    Verifier.Builder review = key().claim(new Claim.Attestation(REVIEW, true));
    bothSay(true, verify, review, image(child));
    bothSay(false, verify, review, image(index));
    bothSay(
        false, verify + "0", key().claim(new Claim.Attestation(REVIEW + "0", true)), image(child));
    bothSay(
        format == Format.BUNDLE,
        "verify " + WITH_KEY,
        key().claim(new Claim.Signature(true)),
        image(child));
  }

  @ParameterizedTest
  @EnumSource
  void keylessSignaturesOfOurOwnInstance(Format format) throws IOException {
    String verify =
        "verify --certificate-identity=" + SUBJECT + " --certificate-oidc-issuer=" + ISSUER;
    Identity identity = new Identity(TextMatch.exact(ISSUER), TextMatch.exact(SUBJECT));
    Verifier.Builder verifier = Verifier.of(new Signer.Keyless(List.of(identity)));
    Supplier<TestSigner> release = () -> TestSigner.keyless(SIGSTORE, SUBJECT, ISSUER);
    bothSay(true, verify, verifier, signedBy(release.get(), format));
    for (TestSigner other :
        List.of(
            TestSigner.keyless(SIGSTORE, SUBJECT + "-candidate", ISSUER),
            TestSigner.keyless(new TestSigstore(), SUBJECT, ISSUER).loggingTo(SIGSTORE),
            release.get().after(Duration.ofMinutes(11)))) {
      bothSay(false, verify, verifier, signedBy(other, format));
    }
    TrustSource ours = TrustSource.CONFIGURED;
    bothSay(
        true,
        verify + " --insecure-ignore-tlog --use-signed-timestamps",
        verifier.trust(new Trust(ours, null, ours, ours)),
        signedBy(release.get().loggingTo(null).stampedBy(SIGSTORE), format));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void keylessLegacyAttestationsWithEitherKindOfLogEntry(boolean inToto) throws IOException {
    TestSigner signer = TestSigner.keyless(SIGSTORE, SUBJECT, ISSUER).stampedBy(SIGSTORE);
    String digest = registry.push("app", "");
    (inToto ? signer.withInTotoEntries() : signer)
        .attest(Format.LEGACY, digest, REVIEW, "{}")
        .attachTo(image(digest));
    Identity identity = new Identity(TextMatch.exact(ISSUER), TextMatch.regex("release$"));
    TrustSource ours = TrustSource.CONFIGURED;
    bothSay(
        true,
        "verify-attestation --use-signed-timestamps --type=%s --certificate-oidc-issuer=%s --certificate-identity-regexp=release$"
            .formatted(REVIEW, ISSUER),
        Verifier.of(new Signer.Keyless(List.of(identity)))
            .trust(new Trust(ours, ours, ours, ours))
            .claim(new Claim.Attestation(REVIEW, true)),
        image(digest));
  }

  @ParameterizedTest
  @ValueSource(strings = {"RSA", "Ed25519", "secp384r1"})
  void whatCosignSignsWithOtherTypesOfKey(String type) throws IOException {
    KeyPair keys = TestKeys.generate(type);
    Files.writeString(
        folder.resolve(type + ".pem"), TestKeys.pem("PRIVATE KEY", keys.getPrivate().getEncoded()));
    assertThat(cosign("import-key-pair --key=%s.pem --output-key-prefix=%1$s".formatted(type)))
        .isEmpty();
    for (Format format : Format.values()) {
      String image = image(registry.push("app", ""));
      sign("sign", type, format, image);
      Verifier.Builder verifier =
          Verifier.of(new Signer.Key(TestKeys.pem(keys))).trust(Trust.SIGNATURE_ONLY);
      assertThat(fleet.verdict(image, verifier)).as(format.name()).isEqualTo("verified");
    }
  }

  private String signedBy(TestSigner signer, Format format) {
    String digest = registry.push("app", "");
    signer.sign(format, digest).attachTo(image(digest));
    return image(digest);
  }
}
