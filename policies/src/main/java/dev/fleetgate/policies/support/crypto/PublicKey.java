package dev.fleetgate.policies.support.crypto;

import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.math.BigInteger;
import java.util.Arrays;
import org.bouncycastle.math.ec.ECPoint;
import org.jspecify.annotations.Nullable;

/** A public key of a type that Go reads from a certificate. */
public sealed interface PublicKey {
  record Rsa(BigInteger modulus, BigInteger exponent) implements PublicKey {
    /** Go reads others too, but does nothing with them. */
    boolean isUsable() {
      return modulus.testBit(0)
          && exponent.testBit(0)
          && exponent.bitLength() > 1
          && exponent.bitLength() < Integer.SIZE;
    }
  }

  record Dsa(BigInteger p, BigInteger q, BigInteger g, BigInteger y) implements PublicKey {}

  record Ec(Curve curve, BigInteger x, BigInteger y) implements PublicKey {
    private static final int STEPS_TO_CHECK = 500;

    /** Refuses a point that is not on the curve. */
    public static Ec of(Curve curve, byte[] x, byte[] y, ResourceMeter meter) {
      Malformed.unless(x.length == curve.size() && y.length == curve.size());
      meter.work(STEPS_TO_CHECK);
      Ec key = new Ec(curve, new BigInteger(1, x), new BigInteger(1, y));
      try {
        Malformed.unless(key.point().isValid());
      } catch (IllegalArgumentException outOfRange) {
        throw new Malformed();
      }
      return key;
    }

    ECPoint point() {
      return curve.parameters().getCurve().createPoint(x, y);
    }
  }

  @SuppressWarnings("ArrayRecordComponent")
  record Ed25519(byte[] point) implements PublicKey {
    public Ed25519 {
      Malformed.unless(point.length == 32);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Ed25519 key && Arrays.equals(point, key.point);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(point);
    }
  }

  /** It verifies nothing. */
  record Unknown() implements PublicKey {}

  /** From a {@code PUBLIC KEY} block, where the only other type that Go takes is X25519. */
  static PublicKey parse(byte[] der, ResourceMeter meter) {
    Der info = Der.only(der, meter);
    PublicKey key = parse(info, meter);
    Malformed.unless(
        !(key instanceof Unknown)
            || AlgorithmIdentifier.parse(info.fields().next())
                .oid()
                .equals(AlgorithmIdentifier.X25519));
    return key;
  }

  /** From a SubjectPublicKeyInfo. */
  static PublicKey parse(Der info, ResourceMeter meter) {
    Der.Fields fields = info.fields();
    AlgorithmIdentifier algorithm = AlgorithmIdentifier.parse(fields.next());
    byte[] bits = fields.next().bits();
    return switch (algorithm.oid()) {
      case AlgorithmIdentifier.RSA -> {
        algorithm.requiredParameters().as(Der.NULL);
        Der.Fields numbers = Der.first(bits, meter).fields();
        Rsa key = new Rsa(numbers.next().positive(), numbers.next().positive());
        Malformed.unless(key.exponent.bitLength() < Long.SIZE);
        yield key;
      }
      case AlgorithmIdentifier.DSA -> {
        Der.Fields numbers = algorithm.requiredParameters().fields();
        yield new Dsa(
            numbers.next().positive(),
            numbers.next().positive(),
            numbers.next().positive(),
            Der.first(bits, meter).positive());
      }
      case AlgorithmIdentifier.EC -> {
        Curve curve = Curve.of(algorithm.requiredParameters());
        int middle = 1 + curve.size();
        Malformed.unless(bits.length > middle && bits[0] == 4);
        yield Ec.of(
            curve,
            Arrays.copyOfRange(bits, 1, middle),
            Arrays.copyOfRange(bits, middle, bits.length),
            meter);
      }
      case AlgorithmIdentifier.ED25519 -> {
        Malformed.unless(algorithm.parameters() == null);
        yield new Ed25519(bits);
      }
      default -> new Unknown();
    };
  }
}
