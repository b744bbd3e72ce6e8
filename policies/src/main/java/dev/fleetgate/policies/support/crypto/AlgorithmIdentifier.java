package dev.fleetgate.policies.support.crypto;

import org.jspecify.annotations.Nullable;

/** X.509's AlgorithmIdentifier: an object identifier, and its parameters if it has any. */
record AlgorithmIdentifier(String oid, @Nullable Der parameters) {
  static final String RSA = "1.2.840.113549.1.1.1";
  static final String DSA = "1.2.840.10040.4.1";
  static final String EC = "1.2.840.10045.2.1";
  static final String X25519 = "1.3.101.110";
  static final String ED25519 = "1.3.101.112";

  static AlgorithmIdentifier parse(Der element) {
    Der.Fields fields = element.fields();
    return new AlgorithmIdentifier(fields.next().oid(), fields.left().poll());
  }

  Der requiredParameters() {
    return Malformed.ifNull(parameters);
  }
}
