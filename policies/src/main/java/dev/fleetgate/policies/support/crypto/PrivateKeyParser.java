package dev.fleetgate.policies.support.crypto;

import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.X25519PrivateKeyParameters;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.math.ec.FixedPointCombMultiplier;
import org.jspecify.annotations.Nullable;

/** Reads PKCS#1, SEC1 and PKCS#8. */
public final class PrivateKeyParser {
  private static final int CURVE_25519_BYTES = 32;

  private PrivateKeyParser() {}

  /** In the form that the block's label names; null if it names none. */
  public static @Nullable PrivateKey byLabel(PemBlock block, ResourceMeter meter) {
    return switch (block.label()) {
      case "RSA PRIVATE KEY" -> pkcs1(block.content(), meter);
      case "EC PRIVATE KEY" -> sec1(block.content(), null, meter);
      case "PRIVATE KEY" -> pkcs8(block.content(), meter);
      default -> null;
    };
  }

  /** Each form starts with a version, and its second member tells it from the others. */
  public static PrivateKey anyForm(byte[] der, ResourceMeter meter) {
    Der.Fields fields = Der.first(der, meter).fields();
    fields.next();
    return switch (fields.next().tag()) {
      case Der.INTEGER -> pkcs1(der, meter);
      case Der.OCTET_STRING -> sec1(der, null, meter);
      default -> pkcs8(der, meter);
    };
  }

  private static PrivateKey pkcs8(byte[] der, ResourceMeter meter) {
    Der.Fields fields = Der.first(der, meter).fields();
    fields.next(Der.INTEGER);
    AlgorithmIdentifier algorithm = AlgorithmIdentifier.parse(fields.next());
    byte[] key = fields.next(Der.OCTET_STRING).content();
    return switch (algorithm.oid()) {
      case AlgorithmIdentifier.RSA -> pkcs1(key, meter);
      case AlgorithmIdentifier.EC -> sec1(key, algorithm.parameters(), meter);
      case AlgorithmIdentifier.ED25519 -> {
        byte[] seed = curve25519(algorithm, key, meter);
        byte[] point = new Ed25519PrivateKeyParameters(seed).generatePublicKey().getEncoded();
        yield new PrivateKey.Ed25519(new PublicKey.Ed25519(point), seed);
      }
      case AlgorithmIdentifier.X25519 -> {
        byte[] scalar = curve25519(algorithm, key, meter);
        yield new PrivateKey.X25519(
            new X25519PrivateKeyParameters(scalar).generatePublicKey().getEncoded(), scalar);
      }
      default -> throw new Malformed();
    };
  }

  private static byte[] curve25519(AlgorithmIdentifier algorithm, byte[] key, ResourceMeter meter) {
    byte[] secret = Der.first(key, meter).as(Der.OCTET_STRING).content();
    Malformed.unless(algorithm.parameters() == null && secret.length == CURVE_25519_BYTES);
    meter.work(KeyOperationCosts.KEY_OPERATION);
    return secret;
  }

  private static PrivateKey sec1(byte[] der, @Nullable Der outerCurve, ResourceMeter meter) {
    Der.Fields fields = Der.first(der, meter).fields();
    Malformed.unless(fields.next(Der.INTEGER).smallInteger() == 1);
    BigInteger d = new BigInteger(1, fields.next(Der.OCTET_STRING).content());
    Curve curve =
        Curve.of(
            outerCurve != null && outerCurve.tag() == Der.OID
                ? outerCurve
                : fields.next().fields(Der.CONSTRUCTED).next());
    curve.payForMultiplying(meter);
    X9ECParameters parameters = curve.parameters();
    Malformed.unless(d.signum() > 0 && d.compareTo(parameters.getN()) < 0);
    ECPoint point = new FixedPointCombMultiplier().multiply(parameters.getG(), d).normalize();
    return new PrivateKey.Ec(
        new PublicKey.Ec(
            curve, point.getAffineXCoord().toBigInteger(), point.getAffineYCoord().toBigInteger()),
        d);
  }

  private static PrivateKey pkcs1(byte[] der, ResourceMeter meter) {
    Der.Fields fields = Der.only(der, meter).fields();
    Malformed.unless(fields.next(Der.INTEGER).smallInteger() <= 1);
    PublicKey.Rsa publicKey = new PublicKey.Rsa(fields.next().positive(), fields.next().positive());
    BigInteger d = fields.next().positive();
    List<BigInteger> primes =
        new ArrayList<>(List.of(fields.next().positive(), fields.next().positive()));
    List<BigInteger> derived = new ArrayList<>();
    while (derived.size() < 3 && !fields.left().isEmpty()) {
      derived.add(fields.next().positive());
    }
    fields.optionalItems(Der.SEQUENCE).forEach(more -> primes.add(more.fields().next().positive()));

    Malformed.unless(publicKey.isUsable() && d.compareTo(publicKey.modulus()) < 0);
    PrivateKey.Rsa key =
        new PrivateKey.Rsa(publicKey, d, primes, coefficients(publicKey, d, primes, meter));
    Malformed.unless(
        derived.size() < 3
            || derived.equals(
                List.of(key.exponentOf(0), key.exponentOf(1), key.coefficients().get(0))));
    return key;
  }

  /** Refuses primes and exponents that do not make up the key. */
  private static List<BigInteger> coefficients(
      PublicKey.Rsa key, BigInteger d, List<BigInteger> primes, ResourceMeter meter) {
    int bits = key.modulus().bitLength();
    List<BigInteger> coefficients = new ArrayList<>();
    BigInteger product = BigInteger.ONE;
    for (BigInteger prime : primes) {
      KeyOperationCosts.payForRsa(bits, meter);
      Malformed.unless(
          prime.bitLength() > 1 && product.bitLength() + prime.bitLength() <= bits + 1);
      Malformed.unless(
          d.multiply(key.exponent()).mod(prime.subtract(BigInteger.ONE)).equals(BigInteger.ONE));
      if (!product.equals(BigInteger.ONE)) {
        try {
          coefficients.add(
              coefficients.isEmpty() ? prime.modInverse(product) : product.modInverse(prime));
        } catch (ArithmeticException commonFactor) {
          throw new Malformed();
        }
      }
      product = product.multiply(prime);
    }
    Malformed.unless(product.equals(key.modulus()));
    return coefficients;
  }
}
