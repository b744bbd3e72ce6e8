package dev.fleetgate.policies.support.crypto;

import java.math.BigInteger;
import java.util.List;

/** A private key, checked against its public half. */
@SuppressWarnings("ArrayRecordComponent")
public sealed interface PrivateKey {
  PublicKey publicKey();

  /** {@code coefficients} has one for each prime but the first. */
  record Rsa(
      PublicKey.Rsa publicKey, BigInteger d, List<BigInteger> primes, List<BigInteger> coefficients)
      implements PrivateKey {
    public BigInteger exponentOf(int prime) {
      return d.mod(primes.get(prime).subtract(BigInteger.ONE));
    }

    @Override
    public String toString() {
      return publicKey.toString();
    }
  }

  record Ec(PublicKey.Ec publicKey, BigInteger d) implements PrivateKey {
    @Override
    public String toString() {
      return publicKey.toString();
    }
  }

  record Ed25519(PublicKey.Ed25519 publicKey, byte[] seed) implements PrivateKey {}

  record X25519(byte[] point, byte[] scalar) implements PrivateKey {
    @Override
    public PublicKey publicKey() {
      return new PublicKey.Unknown();
    }
  }
}
