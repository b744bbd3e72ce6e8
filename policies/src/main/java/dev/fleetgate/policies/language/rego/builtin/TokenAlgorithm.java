package dev.fleetgate.policies.language.rego.builtin;

import com.google.common.collect.Maps;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.support.crypto.PublicKey;
import dev.fleetgate.policies.support.crypto.SignatureVerifier;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How a JSON Web Token is signed. */
record TokenAlgorithm(String name, Scheme scheme, SignatureVerifier.Hash hash) {
  enum Scheme {
    HMAC,
    PKCS1,
    PSS,
    ECDSA,
    EDDSA
  }

  static final Map<String, TokenAlgorithm> BY_NAME = all();

  private static Map<String, TokenAlgorithm> all() {
    List<TokenAlgorithm> all = new ArrayList<>();
    all.add(new TokenAlgorithm("EdDSA", Scheme.EDDSA, SignatureVerifier.Hash.SHA512));
    Map.of("HS", Scheme.HMAC, "RS", Scheme.PKCS1, "PS", Scheme.PSS, "ES", Scheme.ECDSA)
        .forEach(
            (prefix, scheme) -> {
              for (SignatureVerifier.Hash hash : SignatureVerifier.Hash.values()) {
                all.add(new TokenAlgorithm(hash.name().replace("SHA", prefix), scheme, hash));
              }
            });
    return Maps.uniqueIndex(all, TokenAlgorithm::name);
  }

  /** As {@code io.jwt.verify_*} has it: with any salt, and with numbers of any width. */
  boolean verifies(TokenKey key, byte[] signed, byte[] signature, RegoMeter meter) {
    PublicKey publicKey = key.publicKey();
    byte[] secret = key.secret();
    int half = signature.length / 2;
    return switch (scheme) {
      case HMAC -> secret != null && SignatureVerifier.hmac(secret, hash, signed, signature, meter);
      case PKCS1 -> SignatureVerifier.pkcs1(publicKey, hash, signed, signature, meter);
      case PSS -> SignatureVerifier.pssWithAnySalt(publicKey, hash, signed, signature, meter);
      case EDDSA -> SignatureVerifier.ed25519(publicKey, signed, signature, meter);
      case ECDSA -> {
        meter.scan(signature.length);
        BigInteger r = new BigInteger(1, signature, 0, half);
        BigInteger s = new BigInteger(1, signature, half, signature.length - half);
        yield SignatureVerifier.ecdsa(publicKey, hash, signed, r, s, meter);
      }
    };
  }

  /** As {@code io.jwt.decode_verify} has it: with the salt and the width of RFC 7518. */
  boolean verifiesStrictly(TokenKey key, byte[] signed, byte[] signature, RegoMeter meter) {
    if (scheme == Scheme.PSS) {
      return SignatureVerifier.pss(key.publicKey(), hash, signed, signature, meter);
    }
    return !(key.publicKey() instanceof PublicKey.Ec ec
            && signature.length != 2 * ec.curve().size())
        && verifies(key, signed, signature, meter);
  }
}
