package dev.fleetgate.gateway.image.sigstore.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.signature.PemText;
import java.io.IOException;
import java.nio.file.Path;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HexFormat;
import java.util.List;

/**
 * The services of a Sigstore instance. Bad input throws {@link IllegalArgumentException}.
 *
 * @param fingerprint differs between roots that differ
 */
public record TrustedRoot(
    List<Authority> authorities,
    List<Log> logs,
    List<Log> certificateLogs,
    List<Authority> timestampAuthorities,
    String fingerprint) {
  private static final String MEDIA_TYPE = "application/vnd.dev.sigstore.trustedroot";

  /** A period that includes both of its ends. */
  public record Validity(Instant start, Instant end) {
    static final Validity ALWAYS = new Validity(Instant.MIN, Instant.MAX);

    public boolean contains(Instant time) {
      return !time.isBefore(start) && !time.isAfter(end);
    }
  }

  /**
   * A certificate or timestamp authority.
   *
   * @param anchors a chain may end at any of them
   * @param certificates all that are known of it, the anchors included
   */
  public record Authority(
      List<X509Certificate> anchors, List<X509Certificate> certificates, Validity validity) {
    public static Authority trusting(List<X509Certificate> all) {
      return new Authority(all, all, Validity.ALWAYS);
    }

    /** From a chain that ends with its root. */
    public static Authority ofChain(List<X509Certificate> chain) {
      return new Authority(List.of(chain.get(chain.size() - 1)), chain, Validity.ALWAYS);
    }
  }

  /**
   * A transparency log.
   *
   * @param id in hex; empty for a bare key, since the ID of a Rekor v2 log depends on its name
   */
  public record Log(String id, PublicKey key, Validity validity) {
    /** Whether it can be the log with this ID, or with this start of one. */
    public boolean mayBe(byte[] idOrHint) {
      String hex = HexFormat.of().formatHex(idOrHint);
      return id.isEmpty()
          || id.startsWith(hex)
          || Hashing.sha256().hashBytes(key.getEncoded()).toString().startsWith(hex);
    }
  }

  /** Certificates serve as authorities of both kinds, and keys as logs of both kinds. */
  public static TrustedRoot ofPem(String pem) {
    if (pem.contains("CERTIFICATE-----")) {
      List<Authority> authorities = List.of(Authority.trusting(PemText.certificates(pem)));
      return new TrustedRoot(authorities, List.of(), List.of(), authorities, hash(pem));
    }
    List<Log> logs =
        PemText.publicKeys(pem).stream().map(key -> new Log("", key, Validity.ALWAYS)).toList();
    return new TrustedRoot(List.of(), logs, logs, List.of(), hash(pem));
  }

  /** Blocks. */
  public static TrustedRoot read(Path file) throws IOException {
    return parse(RootFile.read(file));
  }

  /** From the text of a {@code trusted_root.json}. */
  public static TrustedRoot parse(String json) {
    Value root = ProtoJson.parse(json.replace("\uFEFF", "").getBytes(UTF_8), "the trusted root");
    if (!root.at("mediaType").text().startsWith(MEDIA_TYPE)) {
      throw new IllegalArgumentException("the trusted root's mediaType is not " + MEDIA_TYPE);
    }
    return new TrustedRoot(
        root.at("certificateAuthorities").items().stream().map(TrustedRoot::authority).toList(),
        root.at("tlogs").items().stream().map(TrustedRoot::log).toList(),
        root.at("ctlogs").items().stream().map(TrustedRoot::log).toList(),
        root.at("timestampAuthorities").items().stream().map(TrustedRoot::authority).toList(),
        hash(json));
  }

  boolean isFrom(String text) {
    return fingerprint.equals(hash(text));
  }

  private static Authority authority(Value authority) {
    List<X509Certificate> chain = ProtoJson.certificates(authority.at("certChain"));
    if (chain.isEmpty()) {
      throw new IllegalArgumentException("an authority of the trusted root has no certificate");
    }
    return new Authority(Authority.ofChain(chain).anchors(), chain, validity(authority));
  }

  private static Log log(Value log) {
    Value key = log.at("publicKey");
    byte[] der = ProtoJson.bytes(key.at("rawBytes"));
    return new Log(
        HexFormat.of().formatHex(ProtoJson.bytes(log.at("logId").at("keyId"))),
        key.at("keyDetails").text().startsWith("PKCS1_")
            ? PemText.pkcs1Key(der)
            : PemText.publicKey(der),
        validity(key));
  }

  private static Validity validity(Value owner) {
    Value period = owner.at("validFor");
    if (period.isNull()) {
      return Validity.ALWAYS;
    }
    try {
      Value end = period.at("end");
      return new Validity(
          OffsetDateTime.parse(period.at("start").text()).toInstant(),
          end.isNull() ? Instant.MAX : OffsetDateTime.parse(end.text()).toInstant());
    } catch (DateTimeException malformed) {
      throw new IllegalArgumentException(
          "a validFor of the trusted root has no start, or a malformed time", malformed);
    }
  }

  private static String hash(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString();
  }
}
