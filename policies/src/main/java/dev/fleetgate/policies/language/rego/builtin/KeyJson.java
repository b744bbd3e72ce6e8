package dev.fleetgate.policies.language.rego.builtin;

import com.google.common.primitives.Bytes;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.certificate.CertificateJson;
import dev.fleetgate.policies.model.certificate.GoJson;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.crypto.Curve;
import dev.fleetgate.policies.support.crypto.PrivateKey;
import dev.fleetgate.policies.support.crypto.PublicKey;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.bouncycastle.util.BigIntegers;

/** Keys as OPA gives them: as the fields of Go's structs, or as JSON Web Keys. */
record KeyJson(RegoMeter meter) {
  CertificateJson certificates() {
    return new CertificateJson(meter, number -> Results.integer(number, meter), this::publicKey);
  }

  Value publicKey(PublicKey key) {
    if (key instanceof PublicKey.Rsa rsa) {
      return numbers(Map.of("N", rsa.modulus(), "E", rsa.exponent())).build();
    } else if (key instanceof PublicKey.Dsa dsa) {
      return numbers(Map.of("P", dsa.p(), "Q", dsa.q(), "G", dsa.g(), "Y", dsa.y())).build();
    } else if (key instanceof PublicKey.Ec ec) {
      return numbers(Map.of("X", ec.x(), "Y", ec.y())).put("Curve", MapValue.EMPTY).build();
    }
    return key instanceof PublicKey.Ed25519 ed ? GoJson.bytes(ed.point(), meter) : NullValue.NULL;
  }

  Value privateKey(PrivateKey key) {
    if (key instanceof PrivateKey.Rsa rsa) {
      return numbers(Map.of("D", rsa.d()))
          .putAll((MapValue) publicKey(rsa.publicKey()))
          .put("Primes", GoJson.array(rsa.primes(), prime -> Results.integer(prime, meter), meter))
          .put("Precomputed", precomputed(rsa))
          .build();
    } else if (key instanceof PrivateKey.Ec ec) {
      return numbers(Map.of("D", ec.d())).putAll((MapValue) publicKey(ec.publicKey())).build();
    }
    return key instanceof PrivateKey.Ed25519 ed
        ? GoJson.bytes(Bytes.concat(ed.seed(), ed.publicKey().point()), meter)
        : MapValue.EMPTY;
  }

  private Value precomputed(PrivateKey.Rsa key) {
    List<Value> further = new ArrayList<>();
    BigInteger product = key.primes().get(0);
    for (int i = 2; i < key.primes().size(); i++) {
      product = product.multiply(key.primes().get(i - 1));
      BigInteger exponent = key.exponentOf(i);
      BigInteger coefficient = key.coefficients().get(i - 1);
      further.add(numbers(Map.of("Exp", exponent, "Coeff", coefficient, "R", product)).build());
    }
    BigInteger inverse = key.coefficients().get(0);
    return numbers(Map.of("Dp", key.exponentOf(0), "Dq", key.exponentOf(1), "Qinv", inverse))
        .put("CRTValues", Results.array(further, meter))
        .build();
  }

  private MapValue.Builder numbers(Map<String, BigInteger> members) {
    MapValue.Builder object = MapValue.builder();
    new TreeMap<>(members)
        .forEach((name, number) -> object.put(name, Results.integer(number, meter)));
    return object;
  }

  /** There is none for a key of more than two primes, or on P-224. */
  Value webKey(PrivateKey key) {
    MapValue.Builder json = MapValue.builder();
    if (key instanceof PrivateKey.Rsa rsa) {
      Undefined.unless(rsa.primes().size() == 2);
      json.put("kty", "RSA")
          .put("n", encoded(rsa.publicKey().modulus()))
          .put("e", encoded(rsa.publicKey().exponent()))
          .put("d", encoded(rsa.d()))
          .put("p", encoded(rsa.primes().get(0)))
          .put("q", encoded(rsa.primes().get(1)))
          .put("dp", encoded(rsa.exponentOf(0)))
          .put("dq", encoded(rsa.exponentOf(1)))
          .put("qi", encoded(rsa.coefficients().get(0)));
    } else if (key instanceof PrivateKey.Ec ec) {
      Curve curve = ec.publicKey().curve();
      json.put("kty", "EC")
          .put("crv", Undefined.ifNull(curve.jwkName()))
          .put("x", encoded(BigIntegers.asUnsignedByteArray(curve.size(), ec.publicKey().x())))
          .put("y", encoded(BigIntegers.asUnsignedByteArray(curve.size(), ec.publicKey().y())))
          .put("d", encoded(BigIntegers.asUnsignedByteArray(curve.size(), ec.d())));
    } else if (key instanceof PrivateKey.Ed25519 ed) {
      json.put("kty", "OKP")
          .put("crv", "Ed25519")
          .put("x", encoded(ed.publicKey().point()))
          .put("d", encoded(ed.seed()));
    } else if (key instanceof PrivateKey.X25519 exchange) {
      json.put("kty", "OKP")
          .put("crv", "X25519")
          .put("x", encoded(exchange.point()))
          .put("d", encoded(exchange.scalar()));
    }
    return json.build();
  }

  private Value encoded(BigInteger number) {
    return encoded(BigIntegers.asUnsignedByteArray(number));
  }

  private Value encoded(byte[] bytes) {
    return Results.text(Base64.getUrlEncoder().withoutPadding().encodeToString(bytes), meter);
  }
}
