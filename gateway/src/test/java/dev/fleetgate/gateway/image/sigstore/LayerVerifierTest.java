package dev.fleetgate.gateway.image.sigstore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot;
import dev.fleetgate.gateway.image.sigstore.verify.LayerVerifier;
import dev.fleetgate.gateway.image.sigstore.verify.Rejection;
import dev.fleetgate.gateway.image.sigstore.verify.Services;
import dev.fleetgate.gateway.testing.sigstore.TestKeys;
import dev.fleetgate.gateway.testing.sigstore.TestSignature;
import dev.fleetgate.gateway.testing.sigstore.TestSigner;
import dev.fleetgate.gateway.testing.sigstore.TestSigner.Format;
import dev.fleetgate.gateway.testing.sigstore.TestSigstore;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.signature.Claim;
import dev.fleetgate.policies.spi.signature.Identity;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TextMatch;
import dev.fleetgate.policies.spi.signature.Trust;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verification.Signed;
import dev.fleetgate.policies.spi.signature.Verifier;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class LayerVerifierTest {
  private static final String DIGEST = "sha256:" + "ab".repeat(32);
  private static final String SUBJECT = "https://ci.example.com/release";
  private static final String ISSUER = "https://issuer.example.com";
  private static final String REVIEW = "https://example.com/review/v1";
  private static final String VERIFIED = "verified";
  private static final String OTHER_CLAIM = "another claim";
  private static final TestSigstore SIGSTORE = new TestSigstore();
  private static final TestSigstore STRANGER = new TestSigstore();
  private static final TrustSource OURS = TrustSource.CONFIGURED;
  private static final TrustedRoot ROOT = TrustedRoot.parse(SIGSTORE.trustedRoot());

  private static TrustedRoot rootOf(TrustSource source) {
    if (source instanceof TrustSource.Document document) {
      return TrustedRoot.parse(document.json());
    }
    return source instanceof TrustSource.Inline own ? TrustedRoot.ofPem(own.pem()) : ROOT;
  }

  private static Optional<Signed> verify(Verifier.Builder builder, TestSignature signature) {
    Verifier verifier = builder.build();
    assertThat(verifier.problem()).isEmpty();
    Services services = Services.of(verifier, LayerVerifierTest::rootOf);
    return new LayerVerifier(verifier, verifier.signer(), services, Instant.now())
        .verify(signature.layer(), signature.bytes(), DIGEST);
  }

  private static String verdict(Verifier.Builder verifier, TestSignature signature) {
    try {
      return verify(verifier, signature).isPresent() ? VERIFIED : OTHER_CLAIM;
    } catch (Rejection rejection) {
      return rejection.reason();
    }
  }

  private static Verifier.Builder key(TestSigner signer) {
    return Verifier.of(new Signer.Key(signer.publicKeyPem())).trust(Trust.SIGNATURE_ONLY);
  }

  private static Verifier.Builder identity(Identity... identities) {
    return Verifier.of(new Signer.Keyless(List.of(identities)));
  }

  private static Verifier.Builder release() {
    return identity(new Identity(TextMatch.exact(ISSUER), TextMatch.exact(SUBJECT)));
  }

  private static TestSigner keyless() {
    return TestSigner.keyless(SIGSTORE, SUBJECT, ISSUER);
  }

  @ParameterizedTest
  @ValueSource(strings = {"secp256r1", "secp384r1", "RSA", "Ed25519"})
  void aKeyVerifiesItsOwnSignatureOfThisImageAlone(String type) {
    TestSigner signer = TestSigner.withKey(TestKeys.generate(type));
    for (Format format : Format.values()) {
      assertThat(verdict(key(signer), signer.sign(format, DIGEST))).isEqualTo(VERIFIED);
      assertThat(verdict(key(signer), TestSigner.withKey().sign(format, DIGEST)))
          .isEqualTo("its signature does not match the key");
      assertThat(verdict(key(signer), signer.sign(format, "sha256:" + "cd".repeat(32))))
          .isEqualTo("it is for another image");
    }
  }

  @Test
  void anyKeyOfAFileCountsHoweverTheFileWasSaved() {
    TestSigner signer = TestSigner.withKey();
    String keys =
        "\uFEFF"
            + TestSigner.withKey().publicKeyPem()
            + "# next\n"
            + signer.publicKeyPem().indent(2);
    Verifier.Builder verifier =
        Verifier.of(new Signer.Key(keys.replace("\n", "\r\n"))).trust(Trust.SIGNATURE_ONLY);
    assertThat(verdict(verifier, signer.sign(Format.LEGACY, DIGEST))).isEqualTo(VERIFIED);
  }

  @Test
  void theHashIsTheOneThatThePolicyNames() {
    TestSigner signer = TestSigner.withKey(TestKeys.generate("RSA")).hashing("SHA512");
    TestSignature signature = signer.sign(Format.LEGACY, DIGEST);
    assertThat(verdict(key(signer).hash(Verifier.Hash.SHA512), signature)).isEqualTo(VERIFIED);
    assertThat(verdict(key(signer), signature)).contains("does not match the key");
  }

  @ParameterizedTest
  @EnumSource
  void aKeyNeedsALogEntryUnlessThePolicyWaivesIt(Format format) {
    TestSigner signer = TestSigner.withKey();
    Verifier.Builder logged = key(signer).trust(Trust.DEFAULT);
    assertThat(verdict(logged, signer.sign(format, DIGEST))).contains("no transparency log entry");
    assertThat(verdict(logged, signer.loggingTo(STRANGER).sign(format, DIGEST)))
        .contains("not from a trusted transparency log");
    assertThat(verdict(logged, signer.loggingTo(SIGSTORE).sign(format, DIGEST)))
        .isEqualTo(VERIFIED);
  }

  @Test
  void theLogEntryOfAnotherSignatureDoesNotCount() {
    TestSigner signer = keyless();
    TestSignature first = signer.sign(Format.LEGACY, DIGEST);
    String entry = "dev.sigstore.cosign/bundle";
    MapValue borrowed =
        first.annotations().with(entry, signer.sign(Format.LEGACY, DIGEST).annotations().at(entry));
    assertThat(verdict(release(), new TestSignature(first.kind(), first.bytes(), borrowed)))
        .isEqualTo("its log entry records another signature");
  }

  @ParameterizedTest
  @EnumSource
  void keylessNeedsTheIdentity(Format format) {
    TestSignature signature = keyless().sign(format, DIGEST);
    Signed signed = verify(release(), signature).orElseThrow();
    assertThat(List.of(signed.subject(), signed.issuer(), signed.extension("githubWorkflowRef")))
        .containsExactly(SUBJECT, ISSUER, "refs/heads/main");
    TextMatch issuer = TextMatch.wildcard("https://*.example.com");
    TextMatch subject = TextMatch.regex("/release$");
    Identity tagged =
        new Identity(
            issuer, subject, Map.of("githubWorkflowRef", TextMatch.wildcard("refs/tags/*")));
    Identity main =
        new Identity(issuer, subject, Map.of(Identity.FULCIO + 6, TextMatch.wildcard("*/main")));
    assertThat(verdict(identity(tagged, main), signature)).isEqualTo(VERIFIED);
    for (Identity other :
        List.of(
            tagged,
            new Identity(issuer, TextMatch.exact("https://ci.example.com")),
            new Identity(TextMatch.regex("^issuer"), subject))) {
      assertThat(verdict(identity(other), signature))
          .isEqualTo(
              "it is signed by another identity (subject \"%s\", issuer \"%s\")", SUBJECT, ISSUER);
    }
  }

  @ParameterizedTest
  @EnumSource
  void keylessNeedsEachOfTheServices(Format format) {
    TestSignature signature = keyless().sign(format, DIGEST);
    TrustSource authority = new TrustSource.Inline(SIGSTORE.authorityPem());
    TrustSource log = new TrustSource.Inline(SIGSTORE.logPem());
    TrustSource certificateLog = new TrustSource.Inline(SIGSTORE.certificateLogPem());
    TrustSource strangeAuthority = new TrustSource.Inline(STRANGER.authorityPem());
    Map.of(
            new Trust(authority, log, certificateLog, null), VERIFIED,
            new Trust(strangeAuthority, log, certificateLog, null), "not from a trusted authority",
            new Trust(authority, certificateLog, certificateLog, null), "not signed by a trusted",
            new Trust(authority, log, log, null), "no SCT",
            new Trust(authority, log, null, OURS), "no timestamp",
            new Trust(authority, null, null, null), "nothing proves when it was signed")
        .forEach(
            (trust, text) -> assertThat(verdict(release().trust(trust), signature)).contains(text));
  }

  @ParameterizedTest
  @EnumSource
  void aRetiredAuthorityVouchesOnlyForWhatWasSignedInItsTime(Format format) {
    Instant end = SIGSTORE.issued.plusSeconds(60);
    TrustSource retired =
        new TrustSource.Document(
            SIGSTORE.trustedRoot().replace("\"start\":", "\"end\": \"" + end + "\", \"start\":"));
    Verifier.Builder verifier = release().trust(new Trust(retired, OURS, OURS, null));
    assertThat(verdict(verifier, keyless().sign(format, DIGEST))).isEqualTo(VERIFIED);
    assertThat(verdict(verifier, keyless().after(Duration.ofMinutes(2)).sign(format, DIGEST)))
        .isEqualTo("it was signed outside the period in which its authority is trusted");
  }

  @ParameterizedTest
  @EnumSource
  void aCertificateMustHaveBeenValidAtEveryVerifiedTime(Format format) {
    Duration late = Duration.ofMinutes(11);
    String expired = "its certificate was not valid when it was signed";
    assertThat(verdict(release(), keyless().after(late).sign(format, DIGEST))).isEqualTo(expired);
    TrustSource stamper = new TrustSource.Inline(SIGSTORE.timestampChainPem());
    Verifier.Builder stamped = release().trust(new Trust(OURS, null, OURS, stamper));
    TestSigner signer = keyless().loggingTo(null);
    assertThat(verdict(stamped, signer.stampedBy(STRANGER).sign(format, DIGEST)))
        .contains("no timestamp");
    assertThat(verdict(stamped, signer.stampedBy(SIGSTORE).sign(format, DIGEST)))
        .isEqualTo(VERIFIED);
    assertThat(verdict(stamped, signer.after(late).sign(format, DIGEST))).isEqualTo(expired);
  }

  @ParameterizedTest
  @EnumSource
  void aCertificateCanBePinnedOrComeFromAPrivateAuthority(Format format) {
    TestSigner signer = keyless();
    TestSignature signature = signer.sign(format, DIGEST);
    String untrusted = "not from a trusted authority";
    Map.of(
            new Signer.Certificate(signer.certificatePem(), ""), VERIFIED,
            new Signer.Certificate(signer.certificatePem(), SIGSTORE.authorityPem()), VERIFIED,
            new Signer.Certificate(signer.certificatePem(), STRANGER.authorityPem()), untrusted,
            new Signer.Certificate(keyless().certificatePem(), ""), "does not match the key",
            new Signer.IssuedBy(SIGSTORE.authorityPem()), VERIFIED,
            new Signer.IssuedBy(STRANGER.authorityPem()), untrusted)
        .forEach(
            (wanted, text) -> assertThat(verdict(Verifier.of(wanted), signature)).contains(text));
  }

  @ParameterizedTest
  @EnumSource
  void annotationsMustBeSigned(Format format) {
    TestSigner signer = TestSigner.withKey().annotating("stage", "prod");
    TestSignature signature = signer.sign(format, DIGEST);
    assertThat(verdict(key(signer).annotations(Map.of("stage", "prod")), signature))
        .isEqualTo(VERIFIED);
    assertThat(verdict(key(signer).annotations(Map.of("stage", "prod", "team", "")), signature))
        .isEqualTo("it lacks the required annotations");
  }

  @ParameterizedTest
  @EnumSource
  void anAttestationGivesItsStatementOnlyOnRequest(Format format) {
    TestSignature review = keyless().attest(format, DIGEST, REVIEW, "{\"approved\": true}");
    Signed whole =
        verify(release().claim(new Claim.Attestation(REVIEW, true)), review).orElseThrow();
    assertThat(whole.statement().at("predicate")).isEqualTo(Json.parse("{\"approved\": true}"));
    Signed bare = verify(release().claim(new Claim.Attestation("", false)), review).orElseThrow();
    assertThat(bare.predicateType()).isEqualTo(REVIEW);
    assertThat(bare.statement().isNull()).isTrue();
    assertThat(verdict(release().claim(new Claim.Attestation(REVIEW + "0", true)), review))
        .isEqualTo(OTHER_CLAIM);
  }

  @Test
  void aBundledAttestationIsASignatureOnlyIfThePolicySaysSo() {
    TestSigner signer = TestSigner.withKey();
    TestSignature review = signer.attest(Format.BUNDLE, DIGEST, REVIEW, "{}");
    assertThat(verdict(key(signer), review)).isEqualTo(OTHER_CLAIM);
    assertThat(verdict(key(signer).claim(new Claim.Signature(true)), review)).isEqualTo(VERIFIED);
    assertThat(
            verdict(
                key(signer).claim(new Claim.Attestation("", true)),
                signer.sign(Format.BUNDLE, DIGEST)))
        .isEqualTo(OTHER_CLAIM);
  }

  @Test
  void aVerifierThatCouldAcceptAnyoneOrNoOneHasAProblem() {
    TextMatch any = TextMatch.regex(".*");
    assertThat(
            Stream.of(
                    identity(),
                    identity(new Identity(any, TextMatch.regex(""))),
                    identity(new Identity(any, TextMatch.regex("("))),
                    identity(new Identity(any, any, Map.of("branch", any))),
                    Verifier.of(new Signer.Key(SIGSTORE.authorityPem())))
                .map(verifier -> verifier.build().problem().orElse("none")))
        .containsExactly(
            "a keyless signer needs an identity",
            "a keyless identity needs an issuer and a subject",
            "an identity's regular expression is invalid or too large",
            "an identity names an unknown certificate extension",
            "a PEM block is not a PUBLIC KEY");
  }

  /** Each of these fields is covered by a signature that the verifier requires. */
  @Test
  void noFlippedBitOfASignedFieldIsAccepted() {
    TestSignature good = keyless().sign(Format.BUNDLE, DIGEST);
    String json = new String(good.bytes(), UTF_8);
    Value bundle = Json.parse(json);
    Value entry = bundle.at("verificationMaterial").at("tlogEntries").items().get(0);
    List<Value> fields =
        List.of(
            bundle.at("dsseEnvelope").at("payload"),
            bundle.at("dsseEnvelope").at("signatures").items().get(0).at("sig"),
            bundle.at("verificationMaterial").at("certificate").at("rawBytes"),
            entry.at("canonicalizedBody"),
            entry.at("logId").at("keyId"),
            entry.at("inclusionPromise").at("signedEntryTimestamp"),
            entry.at("inclusionProof").at("hashes").items().get(0));
    Random random = new Random(23);
    for (int round = 0; round < 140; round++) {
      String field = fields.get(round % fields.size()).text();
      byte[] bytes = Base64.getDecoder().decode(field);
      bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
      byte[] changed = json.replace(field, TestKeys.base64(bytes)).getBytes(UTF_8);
      assertThat(verdict(release(), new TestSignature(good.kind(), changed, good.annotations())))
          .as("round %d", round)
          .isNotEqualTo(VERIFIED);
    }
  }
}
