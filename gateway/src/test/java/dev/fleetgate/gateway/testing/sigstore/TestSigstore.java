package dev.fleetgate.gateway.testing.sigstore;

import static dev.fleetgate.gateway.testing.sigstore.TestKeys.base64;
import static dev.fleetgate.gateway.testing.sigstore.TestKeys.json;
import static dev.fleetgate.gateway.testing.sigstore.TestKeys.sha256;
import static dev.fleetgate.gateway.testing.sigstore.TestKeys.unchecked;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashCode;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import com.google.common.primitives.Shorts;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.spi.signature.Identity;
import java.math.BigInteger;
import java.security.KeyPair;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.cms.jcajce.JcaSimpleSignerInfoGeneratorBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.operator.jcajce.JcaDigestCalculatorProviderBuilder;
import org.bouncycastle.tsp.TSPAlgorithms;
import org.bouncycastle.tsp.TimeStampRequestGenerator;
import org.bouncycastle.tsp.TimeStampResponseGenerator;
import org.bouncycastle.tsp.TimeStampTokenGenerator;

/**
 * A Sigstore instance without a server: a CA, a CT log, a Rekor v1 log and a timestamp authority.
 */
public final class TestSigstore {
  private static final X500Name AUTHORITY = new X500Name("O=test,CN=authority");
  private static final String SCHEME = "SHA256withECDSA";

  /** When its certificates are issued. They last ten minutes, and so have expired. */
  public final Instant issued = Instant.ofEpochSecond(Instant.now().getEpochSecond() - 3600);

  private final KeyPair authority = TestKeys.ecdsa();
  private final KeyPair certificateLog = TestKeys.ecdsa();
  private final KeyPair log = TestKeys.ecdsa();
  private final KeyPair stamper = TestKeys.ecdsa();
  private final byte[] root = unchecked(this::rootCertificate);
  private final byte[] stamperCertificate = unchecked(this::stamperCertificate);

  /** The text of its {@code trusted_root.json}. */
  public String trustedRoot() {
    String service =
        """
        {"subject": {"organization": "test", "commonName": "authority"}, "uri": "https://ca.invalid",
         "certChain": {"certificates": [%s]}, "validFor": {"start": "2020-01-01T00:00:00Z"}}""";
    String certificate = "{\"rawBytes\": \"%s\"}";
    String anchor = certificate.formatted(base64(root));
    return """
        {"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1",
         "tlogs": [%s], "ctlogs": [%s], "certificateAuthorities": [%s], "timestampAuthorities": [%s]}
        """
        .formatted(
            describe(log),
            describe(certificateLog),
            service.formatted(anchor),
            service.formatted(certificate.formatted(base64(stamperCertificate)) + "," + anchor));
  }

  public String authorityPem() {
    return TestKeys.pem("CERTIFICATE", root);
  }

  public String timestampChainPem() {
    return TestKeys.pem("CERTIFICATE", stamperCertificate) + authorityPem();
  }

  public String logPem() {
    return TestKeys.pem(log);
  }

  public String certificateLogPem() {
    return TestKeys.pem(certificateLog);
  }

  /** A certificate with an SCT, and with {@code githubWorkflowRef} at {@code refs/heads/main}. */
  byte[] issue(KeyPair keys, String subject, String issuer) {
    return unchecked(
        () -> {
          int type =
              subject.contains("://")
                  ? GeneralName.uniformResourceIdentifier
                  : GeneralName.rfc822Name;
          X509v3CertificateBuilder leaf =
              certificate(new X500Name(""), keys, issued, Duration.ofMinutes(10))
                  .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                  .addExtension(
                      Extension.extendedKeyUsage,
                      false,
                      new ExtendedKeyUsage(KeyPurposeId.id_kp_codeSigning))
                  .addExtension(
                      Extension.subjectAlternativeName,
                      true,
                      new GeneralNames(new GeneralName(type, subject)))
                  .addExtension(fulcio(1), false, issuer.getBytes(UTF_8))
                  .addExtension(fulcio(6), false, "refs/heads/main".getBytes(UTF_8))
                  .addExtension(fulcio(8), false, new DERUTF8String(issuer));
          byte[] scts = sctList(signed(leaf).toASN1Structure().getTBSCertificate().getEncoded());
          leaf.addExtension(
              new ASN1ObjectIdentifier("1.3.6.1.4.1.11129.2.4.2"), false, new DEROctetString(scts));
          return signed(leaf).getEncoded();
        });
  }

  /** The value of the legacy format's {@code bundle} annotation. */
  MapValue legacyEntry(byte[] body, Instant time) {
    MapValue payload =
        json(
            "{\"body\": \"%s\", \"integratedTime\": %s, \"logID\": \"%s\", \"logIndex\": 1}",
            base64(body), time.getEpochSecond(), id(log));
    return MapValue.builder()
        .put("SignedEntryTimestamp", base64(TestKeys.sign(log, Json.bytes(payload))))
        .put("Payload", payload)
        .build();
  }

  /** A bundle's entry, the second of two in the log. */
  MapValue bundleEntry(byte[] body, Instant time) {
    byte[] sibling = sha256(new byte[1]).asBytes();
    byte[] leaf = sha256(Bytes.concat(new byte[1], body)).asBytes();
    String rootHash = base64(sha256(Bytes.concat(new byte[] {1}, sibling, leaf)).asBytes());
    String note = "log.invalid - 7\n2\n" + rootHash + "\n";
    byte[] signature =
        Bytes.concat(Arrays.copyOf(id(log).asBytes(), 4), TestKeys.sign(log, note.getBytes(UTF_8)));
    return json(
        """
        {"logIndex": "1", "logId": {"keyId": "%s"}, "integratedTime": "%s",
         "kindVersion": {"kind": "dsse", "version": "0.0.1"}, "canonicalizedBody": "%s",
         "inclusionPromise": {"signedEntryTimestamp": "%s"},
         "inclusionProof": {"logIndex": "1", "treeSize": "2", "rootHash": "%s", "hashes": ["%s"],
                            "checkpoint": {"envelope": %s}}}""",
        base64(id(log).asBytes()),
        time.getEpochSecond(),
        base64(body),
        legacyEntry(body, time).at("SignedEntryTimestamp").text(),
        rootHash,
        base64(sibling),
        Json.text(new StringValue(note + "\n— log.invalid " + base64(signature) + "\n")));
  }

  /** An RFC 3161 response. */
  byte[] timestamp(byte[] content, Instant time) {
    return unchecked(
        () -> {
          TimeStampTokenGenerator tokens =
              new TimeStampTokenGenerator(
                  new JcaSimpleSignerInfoGeneratorBuilder()
                      .build(
                          SCHEME,
                          stamper.getPrivate(),
                          new X509CertificateHolder(stamperCertificate)),
                  new JcaDigestCalculatorProviderBuilder()
                      .build()
                      .get(new AlgorithmIdentifier(NISTObjectIdentifiers.id_sha256)),
                  new ASN1ObjectIdentifier("1.2.3"));
          return new TimeStampResponseGenerator(tokens, TSPAlgorithms.ALLOWED)
              .generateGrantedResponse(
                  new TimeStampRequestGenerator()
                      .generate(TSPAlgorithms.SHA256, sha256(content).asBytes()),
                  BigInteger.ONE,
                  Date.from(time))
              .getEncoded();
        });
  }

  /** As in RFC 6962, sections 3.2 and 3.3. */
  private byte[] sctList(byte[] precertificate) {
    byte[] time = Longs.toByteArray(issued.toEpochMilli());
    byte[] length = Arrays.copyOfRange(Ints.toByteArray(precertificate.length), 1, 4);
    byte[] signed =
        Bytes.concat(
            new byte[2],
            time,
            new byte[] {0, 1},
            id(authority).asBytes(),
            length,
            precertificate,
            new byte[2]);
    byte[] signature = prefixed(TestKeys.sign(certificateLog, signed));
    return prefixed(
        prefixed(
            Bytes.concat(
                new byte[1],
                id(certificateLog).asBytes(),
                time,
                new byte[] {0, 0, 4, 3},
                signature)));
  }

  private static byte[] prefixed(byte[] bytes) {
    return Bytes.concat(Shorts.toByteArray((short) bytes.length), bytes);
  }

  private byte[] rootCertificate() throws Exception {
    return signed(
            certificate(AUTHORITY, authority, issued.minusSeconds(3600), Duration.ofDays(30))
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)))
        .getEncoded();
  }

  private byte[] stamperCertificate() throws Exception {
    return signed(
            certificate(new X500Name("CN=time"), stamper, issued, Duration.ofDays(1))
                .addExtension(
                    Extension.extendedKeyUsage,
                    true,
                    new ExtendedKeyUsage(KeyPurposeId.id_kp_timeStamping)))
        .getEncoded();
  }

  private static X509v3CertificateBuilder certificate(
      X500Name subject, KeyPair keys, Instant start, Duration life) {
    return new JcaX509v3CertificateBuilder(
        AUTHORITY,
        BigInteger.valueOf(id(keys).asInt()).abs(),
        Date.from(start),
        Date.from(start.plus(life)),
        subject,
        keys.getPublic());
  }

  private X509CertificateHolder signed(X509v3CertificateBuilder certificate) throws Exception {
    return certificate.build(new JcaContentSignerBuilder(SCHEME).build(authority.getPrivate()));
  }

  private static ASN1ObjectIdentifier fulcio(int number) {
    return new ASN1ObjectIdentifier(Identity.FULCIO + number);
  }

  private static HashCode id(KeyPair keys) {
    return sha256(keys.getPublic().getEncoded());
  }

  private static String describe(KeyPair log) {
    return """
        {"baseUrl": "https://log.invalid", "hashAlgorithm": "SHA2_256", "logId": {"keyId": "%s"},
         "publicKey": {"rawBytes": "%s", "keyDetails": "PKIX_ECDSA_P256_SHA_256",
                       "validFor": {"start": "2020-01-01T00:00:00Z"}}}"""
        .formatted(base64(id(log).asBytes()), base64(log.getPublic().getEncoded()));
  }
}
