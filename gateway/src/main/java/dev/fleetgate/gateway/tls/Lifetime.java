package dev.fleetgate.gateway.tls;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;

/** When a certificate is valid. */
record Lifetime(Instant start, Instant end) {
  static Lifetime of(X509Certificate certificate) {
    return new Lifetime(
        certificate.getNotBefore().toInstant(), certificate.getNotAfter().toInstant());
  }

  boolean isInLastThird(Instant now) {
    return now.isAfter(end.minus(Duration.between(start, end).dividedBy(3)));
  }

  void requireBegun(Path file, Instant now) throws GeneralSecurityException {
    if (now.isBefore(start)) {
      throw new GeneralSecurityException(file + " is not valid before " + start);
    }
  }

  void requireUnexpired(Path file, Instant now) throws GeneralSecurityException {
    if (now.isAfter(end)) {
      throw new GeneralSecurityException(file + " expired at " + end);
    }
  }
}
