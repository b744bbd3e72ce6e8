package dev.fleetgate.gateway.image.sigstore.verify;

import java.security.cert.X509Certificate;
import java.util.List;

/**
 * A signature with all that comes with it, in a form that both formats share. Nothing in it has
 * been verified.
 *
 * @param certificates the signer's comes first; none for a bare key
 * @param timestamps RFC 3161 responses
 */
@SuppressWarnings("ArrayRecordComponent")
record SignedContent(
    Content content,
    byte[] signature,
    List<X509Certificate> certificates,
    List<LogEntry> entries,
    List<byte[]> timestamps) {
  static final int MAX_ITEMS = 10;

  SignedContent {
    Rejection.unless(
        Math.max(certificates.size(), Math.max(entries.size(), timestamps.size())) <= MAX_ITEMS,
        "it has more than " + MAX_ITEMS + " certificates, log entries or timestamps");
  }
}
