package dev.fleetgate.gateway.testing.sigstore;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.spec.ECGenParameterSpec;
import java.util.Base64;
import java.util.concurrent.Callable;

/** Makes keys and signatures with the JDK alone. */
public final class TestKeys {
  private TestKeys() {}

  public static KeyPair ecdsa() {
    return generate("secp256r1");
  }

  /** RSA, Ed25519, or the name of a curve. */
  public static KeyPair generate(String type) {
    return unchecked(
        () -> {
          boolean curve = type.startsWith("secp");
          KeyPairGenerator generator = KeyPairGenerator.getInstance(curve ? "EC" : type);
          if (curve) {
            generator.initialize(new ECGenParameterSpec(type));
          } else if (type.equals("RSA")) {
            generator.initialize(2048);
          }
          return generator.generateKeyPair();
        });
  }

  public static byte[] sign(KeyPair keys, byte[] message) {
    return sign(keys, "SHA256", message);
  }

  public static byte[] sign(KeyPair keys, String hash, byte[] message) {
    String scheme =
        switch (keys.getPublic().getAlgorithm()) {
          case "EC" -> hash + "withECDSA";
          case "RSA" -> hash + "withRSA";
          default -> "Ed25519";
        };
    return unchecked(
        () -> {
          Signature signature = Signature.getInstance(scheme);
          signature.initSign(keys.getPrivate());
          signature.update(message);
          return signature.sign();
        });
  }

  public static String pem(KeyPair keys) {
    return pem("PUBLIC KEY", keys.getPublic().getEncoded());
  }

  public static String pem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n".formatted(label, body);
  }

  public static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  public static HashCode sha256(byte[] bytes) {
    return Hashing.sha256().hashBytes(bytes);
  }

  /** Fills a template, and drops its white space. */
  static MapValue json(String template, Object... values) {
    return (MapValue) Json.parse(template.formatted(values));
  }

  static <T> T unchecked(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception error) {
      throw new IllegalStateException(error);
    }
  }
}
