package dev.fleetgate.gateway.image.sigstore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.sigstore.TestKeys;
import dev.fleetgate.gateway.testing.sigstore.TestSignature;
import dev.fleetgate.gateway.testing.sigstore.TestSigner;
import dev.fleetgate.gateway.testing.sigstore.TestSigner.Format;
import dev.fleetgate.gateway.testing.sigstore.TestSigstore;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.Tenant;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Identity;
import dev.fleetgate.policies.spi.signature.ImageVerification;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TextMatch;
import dev.fleetgate.policies.spi.signature.Trust;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verification;
import dev.fleetgate.policies.spi.signature.Verifier;
import dev.fleetgate.policies.spi.signature.Verifier.Formats;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerificationProviderTest {
  private static final String VERIFIED = "verified";
  private static final String UNSIGNED = "no signatures found";
  private static final String UNAVAILABLE = "unavailable: ";
  private static final String SCAN = "https://example.com/scan/v1";
  private static final TestSigner SIGNER = TestSigner.withKey();

  @TempDir private static Path folder;
  private static VerifyingFleet fleet;

  private final TestRegistry registry = new TestRegistry();
  private final String digest = registry.push("app", "v1");
  private final String image = registry.host() + "/app@" + digest;

  @BeforeAll
  static void start() {
    fleet = new VerifyingFleet(folder, "{trustedRoot: trusted_root.json}");
  }

  @AfterAll
  static void stop() {
    fleet.close();
  }

  @AfterEach
  void stopRegistry() {
    registry.close();
  }

  private static Verifier.Builder ourKey() {
    return Verifier.of(new Signer.Key(SIGNER.publicKeyPem())).trust(Trust.SIGNATURE_ONLY);
  }

  private void failReading(String part, int status) {
    registry.intercept(
        call -> call.path().contains(part) ? new TestRegistry.Response(status, "") : null);
  }

  private List<String> statements(Verifier.Builder verifier) {
    Fact.Found found = (Fact.Found) fleet.ask("prod", VerifyingFleet.key(image, verifier));
    return Verification.of(found.value()).signed().stream()
        .map(each -> each.statement().at("predicate").at("run").text())
        .toList();
  }

  @Test
  void manyClustersShareOneVerificationWhichOutlivesTheRegistry() {
    SIGNER.sign(Format.LEGACY, digest).attachTo(image);
    registry.forgetCalls();
    registry.hold();
    ImageVerification key = VerifyingFleet.key(image, ourKey());
    List<Future<Lookup<Value>>> answers =
        IntStream.range(0, 50)
            .mapToObj(i -> fleet.provider("c" + i).fetch(key, System.nanoTime()))
            .toList();
    registry.release();
    assertThat(answers.stream().map(answer -> answer.await()).distinct()).hasSize(1);
    assertThat(registry.calls()).as("the manifest and its layer").hasSize(2);
    registry.close();
    assertThat(fleet.provider("other").cached(key, Steps.unlimited())).isNotNull();
    assertThat(fleet.verdict("other", key)).isEqualTo(VERIFIED);
    assertThat(fleet.verdict(image, ourKey().annotations(Map.of("a", "b"))))
        .startsWith(UNAVAILABLE);
  }

  @Test
  void aSignatureThatComesLaterIsSeen() {
    assertThat(fleet.verdict(image, ourKey())).isEqualTo(UNSIGNED);
    SIGNER.sign(Format.BUNDLE, digest).attachTo(image);
    await().until(() -> fleet.verdict(image, ourKey()).equals(VERIFIED));
  }

  @ParameterizedTest
  @EnumSource
  void othersSignaturesHideNoValidOne(Format format) {
    SIGNER.sign(format, digest).attachTo(image);
    for (Format other : Format.values()) {
      TestSigner.withKey().sign(other, digest).attachTo(image);
      TestSignature junk = SIGNER.sign(other, digest);
      new TestSignature(junk.kind(), "[".getBytes(UTF_8), junk.annotations()).attachTo(image);
    }
    assertThat(fleet.verdict(image, ourKey())).isEqualTo(VERIFIED);
    Formats rest = format == Format.LEGACY ? Formats.BUNDLE : Formats.LEGACY;
    assertThat(fleet.verdict(image, ourKey().formats(rest)))
        .startsWith("no matching signatures: ")
        .contains("its signature does not match the key", "is not valid JSON");
  }

  @ParameterizedTest
  @ValueSource(strings = {".sig", "/referrers/", "/blobs/"})
  void aPartlyFailedReadIsNeverUnsigned(String part) {
    TestSigner.withKey().sign(Format.BUNDLE, digest).attachTo(image);
    failReading(part, 500);
    assertThat(fleet.verdict(image, ourKey())).startsWith(UNAVAILABLE);
  }

  @Test
  void aValidSignatureCountsDespiteAFailedRead() {
    SIGNER.sign(Format.BUNDLE, digest).attachTo(image);
    failReading(".sig", 500);
    assertThat(fleet.verdict(image, ourKey())).isEqualTo(VERIFIED);
  }

  @Test
  void conditionsSeeAllStatementsOrNone() {
    SIGNER.attest(Format.LEGACY, digest, SCAN, "{\"run\": \"1\"}").attachTo(image);
    TestSignature second = SIGNER.attest(Format.BUNDLE, digest, SCAN, "{\"run\": \"2\"}");
    second.attachTo(image);
    Verifier.Builder scans = ourKey().claim(new Claim.Attestation(SCAN, true));
    failReading(second.layer().digest(), 404);
    assertThat(fleet.verdict(image, scans)).startsWith(UNAVAILABLE);
    registry.recover();
    assertThat(statements(scans)).containsExactly("1", "2");
    SIGNER.attest(Format.LEGACY, digest, SCAN, "{\"run\": \"3\"}").attachTo(image);
    await().until(() -> statements(scans).contains("3"));
    registry.failWith(503, "");
    registry.forgetCalls();
    await().until(() -> statements(scans).size() == 3 && registry.calls().size() > 1);
    assertThat(statements(scans)).hasSize(3);
  }

  @Test
  void attestationsAreNotDownloadedForASignature() {
    TestSignature scan = SIGNER.attest(Format.BUNDLE, digest, SCAN, "{}");
    scan.attachTo(image);
    registry.forgetCalls();
    assertThat(fleet.verdict(image, ourKey())).isEqualTo(UNSIGNED);
    assertThat(registry.calls()).noneMatch(call -> call.path().contains("/blobs/"));
    assertThat(fleet.verdict(image, ourKey().claim(new Claim.Signature(true)))).isEqualTo(VERIFIED);
    assertThat(fleet.verdict(image, ourKey().claim(new Claim.Attestation(SCAN + "0", false))))
        .isEqualTo("no attestations of type " + SCAN + "0 found");
  }

  @Test
  void signaturesCanBeInAnotherRegistryUnderAPrefix() {
    try (TestRegistry other = new TestRegistry()) {
      String location = other.host() + "/signatures@" + digest;
      SIGNER.sign(Format.LEGACY, digest).attachTo(location);
      String tag = digest.replace(':', '-') + ".sig";
      other.tag("signatures", "team-" + tag, other.resolve("signatures", tag));
      ImageVerification there = VerifyingFleet.key(location, ourKey().tagPrefix("team-"));
      ImageVerification key =
          new ImageVerification(
              ImageReference.parse(image).orElseThrow(),
              there.image().withTag("any"),
              there.access(),
              there.verifier());
      assertThat(fleet.verdict("prod", key)).isEqualTo(VERIFIED);
      assertThat(registry.calls()).isEmpty();
      assertThat(fleet.verdict(location, ourKey().tagPrefix("other-"))).isEqualTo(UNSIGNED);
    }
  }

  @Test
  void legacySignaturesAmongTheReferrersCountOnRequest() {
    registry.serveReferrers();
    SIGNER.sign(Format.LEGACY, digest).attachAsReferrerTo(image);
    assertThat(fleet.verdict(image, ourKey().formats(Formats.LEGACY))).isEqualTo(UNSIGNED);
    assertThat(fleet.verdict(image, ourKey().formats(Formats.LEGACY_AND_REFERRERS)))
        .isEqualTo(VERIFIED);
  }

  @Test
  void tooManySignaturesAreNoProofThatNoneIsValid() {
    SIGNER.sign(Format.LEGACY, digest).attachTo(image);
    String tag = digest.replace(':', '-') + ".sig";
    MapValue manifest = (MapValue) Json.parse(registry.content(registry.resolve("app", tag)));
    MapValue bare = ((MapValue) manifest.at("layers").items().get(0)).without("annotations");
    byte[] crowded =
        Json.bytes(manifest.with("layers", ListValue.copyOf(Collections.nCopies(3000, bare))));
    registry.putManifest("app", tag, TestRegistry.MANIFEST, crowded);
    registry.forgetCalls();
    assertThat(fleet.verdict(image, ourKey()))
        .startsWith(UNAVAILABLE + "the image has more than 256");
    assertThat(registry.calls()).filteredOn(call -> call.path().contains("/blobs/")).hasSize(1);
  }

  @Test
  void aKeyFromASecretIsThatOfTheCallingClusterAsItIsNow() {
    SIGNER.sign(Format.LEGACY, digest).attachTo(image);
    ImageVerification key =
        VerifyingFleet.key(
            image,
            Verifier.of(new Signer.SecretKey("keys", "release", "cosign.pub"))
                .trust(Trust.SIGNATURE_ONLY));
    Function<String, String> verdictWith =
        pem -> {
          MapValue data =
              MapValue.builder().put("cosign.pub", TestKeys.base64(pem.getBytes(UTF_8))).build();
          fleet.secrets.put("prod/release", new Lookup.Found<>(MapValue.EMPTY.with("data", data)));
          return fleet.verdict("prod", key);
        };
    assertThat(verdictWith.apply(SIGNER.publicKeyPem())).isEqualTo(VERIFIED);
    assertThat(fleet.verdict("dev", key))
        .isEqualTo("the Secret keys/release, which should hold the key, does not exist");
    assertThat(verdictWith.apply(TestSigner.withKey().publicKeyPem()))
        .contains("does not match the key");
    assertThat(verdictWith.apply("hunter2"))
        .startsWith("the policy can verify nothing")
        .doesNotContain("hunter2");
    fleet.secrets.put("prod/release", new Lookup.Unavailable<>("down"));
    assertThat(fleet.verdict("prod", key))
        .isEqualTo(UNAVAILABLE + "cannot read the Secret keys/release: down");
  }

  @Test
  void aChangedTrustedRootIsNotAnsweredFromTheCache() throws IOException {
    TestSigstore sigstore = new TestSigstore();
    TestSigner.keyless(sigstore, "ci@example.com", "https://example.com")
        .sign(Format.BUNDLE, digest)
        .attachTo(image);
    Identity identity =
        new Identity(TextMatch.exact("https://example.com"), TextMatch.exact("ci@example.com"));
    Verifier.Builder verifier = Verifier.of(new Signer.Keyless(List.of(identity)));
    Files.writeString(folder.resolve("trusted_root.json"), sigstore.trustedRoot());
    assertThat(fleet.verdict(image, verifier)).isEqualTo(VERIFIED);
    Files.writeString(folder.resolve("trusted_root.json"), new TestSigstore().trustedRoot());
    await().until(() -> fleet.verdict(image, verifier).contains("not from a trusted authority"));
    TrustSource own = new TrustSource.Document(sigstore.trustedRoot());
    assertThat(fleet.verdict(image, verifier.trust(new Trust(own, own, own, null))))
        .isEqualTo(VERIFIED);
    TrustSource absent =
        new TrustSource.Tuf(folder.toUri().toString(), folder + "/root.json", "any");
    assertThat(fleet.verdict(image, verifier.trust(new Trust(absent, own, own, null))))
        .startsWith(UNAVAILABLE + "cannot read the trusted root");
  }

  @Test
  void aTenantNamesNeitherOthersSecretsNorATufRepository() {
    Tenant tenant = new Tenant("team", List.of(NameGlob.parse("team")));
    RegistryAccess access = new RegistryAccess(tenant.namespaces(), Set.of(), List.of(), false);
    Predicate<Verifier.Builder> allowed =
        verifier ->
            new ImageVerification(
                    ImageReference.parse(image).orElseThrow(), access, verifier.build())
                .readableBy(tenant);
    TrustSource tuf = new TrustSource.Tuf("file:///tuf", "", "any");
    assertThat(allowed.test(Verifier.of(new Signer.SecretKey("team", "key", "")))).isTrue();
    assertThat(allowed.test(Verifier.of(new Signer.SecretKey("other", "key", "")))).isFalse();
    assertThat(allowed.test(ourKey().trust(new Trust(TrustSource.CONFIGURED, tuf, null, null))))
        .isFalse();
  }
}
