package dev.fleetgate.policies.support.crypto;

import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.math.BigInteger;
import java.time.OffsetDateTime;
import java.util.List;

/**
 * An X.509 certificate.
 *
 * @param signed the part that the signature covers
 */
@SuppressWarnings("ArrayRecordComponent")
public record Certificate(
    Der raw,
    Der signed,
    int version,
    BigInteger serialNumber,
    SignatureAlgorithm algorithm,
    byte[] signature,
    DistinguishedName issuer,
    DistinguishedName subject,
    OffsetDateTime notBefore,
    OffsetDateTime notAfter,
    Der keyInfo,
    PublicKey key,
    CertificateExtensions extensions) {

  public static Certificate parse(byte[] der, ResourceMeter meter) {
    return parse(Der.only(der, meter), meter);
  }

  /** Parses concatenated certificates. */
  public static List<Certificate> parseAll(byte[] der, ResourceMeter meter) {
    return Der.all(der, meter).stream().map(raw -> parse(raw, meter)).toList();
  }

  private static Certificate parse(Der raw, ResourceMeter meter) {
    Der.Fields outer = raw.fields();
    Der signed = outer.next();
    Der.Fields fields = signed.fields();
    Der numbered = fields.optional(Der.CONSTRUCTED);
    long version =
        numbered == null
            ? 1
            : numbered.fields(Der.CONSTRUCTED).next(Der.INTEGER).smallInteger() + 1;
    BigInteger serialNumber = fields.next().integer();
    Der algorithm = fields.next();
    Malformed.unless(
        version >= 1
            && version <= 3
            && serialNumber.signum() >= 0
            && algorithm.equals(outer.next()));
    DistinguishedName issuer = DistinguishedName.ofStrings(fields.next());
    Der.Fields validity = fields.next().fields();
    DistinguishedName subject = DistinguishedName.ofStrings(fields.next());
    Der keyInfo = fields.next();
    // The unique identifiers of the issuer and the subject.
    fields.optional(Der.IMPLICIT + 1);
    fields.optional(Der.IMPLICIT + 2);
    Der extensions = version == 3 ? fields.optional(Der.CONSTRUCTED + 3) : null;
    return new Certificate(
        raw,
        signed,
        (int) version,
        serialNumber,
        SignatureAlgorithm.parse(algorithm),
        outer.next().bits(),
        issuer,
        subject,
        DerText.time(validity.next()),
        DerText.time(validity.next()),
        keyInfo,
        PublicKey.parse(keyInfo, meter),
        CertificateExtensions.parse(
            extensions == null ? List.of() : extensions.fields(Der.CONSTRUCTED + 3).next().items(),
            meter));
  }
}
