package dev.fleetgate.policies.support.crypto;

import java.util.Arrays;
import java.util.Optional;

/** The purposes that Go knows. */
public enum ExtendedKeyUsage {
  ANY(0, "Any", "2.5.29.37.0"),
  SERVER_AUTH(1, "ServerAuth", "1.3.6.1.5.5.7.3.1"),
  CLIENT_AUTH(2, "ClientAuth", "1.3.6.1.5.5.7.3.2"),
  CODE_SIGNING(3, "CodeSigning", "1.3.6.1.5.5.7.3.3"),
  EMAIL_PROTECTION(4, "EmailProtection", "1.3.6.1.5.5.7.3.4"),
  IPSEC_END_SYSTEM(5, "IPSECEndSystem", "1.3.6.1.5.5.7.3.5"),
  IPSEC_TUNNEL(6, "IPSECTunnel", "1.3.6.1.5.5.7.3.6"),
  IPSEC_USER(7, "IPSECUser", "1.3.6.1.5.5.7.3.7"),
  TIME_STAMPING(8, "TimeStamping", "1.3.6.1.5.5.7.3.8"),
  OCSP_SIGNING(9, "OCSPSigning", "1.3.6.1.5.5.7.3.9"),
  MICROSOFT_GATED_CRYPTO(10, "MicrosoftServerGatedCrypto", "1.3.6.1.4.1.311.10.3.3"),
  NETSCAPE_GATED_CRYPTO(11, "NetscapeServerGatedCrypto", "2.16.840.1.113730.4.1"),
  MICROSOFT_COMMERCIAL_CODE(12, "MicrosoftCommercialCodeSigning", "1.3.6.1.4.1.311.2.1.22"),
  MICROSOFT_KERNEL_CODE(13, "MicrosoftKernelCodeSigning", "1.3.6.1.4.1.311.61.1.1");

  private final int number;
  private final String option;
  private final String oid;

  ExtendedKeyUsage(int number, String name, String oid) {
    this.number = number;
    this.option = "KeyUsage" + name;
    this.oid = oid;
  }

  /** The value of Go's constant, which policies compare with. */
  public int number() {
    return number;
  }

  String oid() {
    return oid;
  }

  public static Optional<ExtendedKeyUsage> ofOid(String oid) {
    return Arrays.stream(values()).filter(usage -> usage.oid.equals(oid)).findFirst();
  }

  /** By its name in OPA's options, such as {@code KeyUsageClientAuth}. */
  public static Optional<ExtendedKeyUsage> ofOption(String option) {
    return Arrays.stream(values()).filter(usage -> usage.option.equals(option)).findFirst();
  }
}
