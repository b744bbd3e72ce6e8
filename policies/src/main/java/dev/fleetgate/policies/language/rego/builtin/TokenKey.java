package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.crypto.Certificate;
import dev.fleetgate.policies.support.crypto.Curve;
import dev.fleetgate.policies.support.crypto.PemBlock;
import dev.fleetgate.policies.support.crypto.PublicKey;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A key that tokens are verified with.
 *
 * @param secret null unless the key is symmetric
 * @param id empty if it names none; so is the algorithm
 */
@SuppressWarnings("ArrayRecordComponent")
record TokenKey(
    PublicKey publicKey, byte @Nullable [] secret, boolean isPrivate, String id, String algorithm) {
  private static final int MAX_KEYS = 1000;
  private static final int STEPS_PER_KEY = 100;

  /** A key for one of these is skipped. One for an unknown algorithm invalidates its set. */
  private static final Pattern OTHER_ALGORITHM =
      Pattern.compile(
          "none|dir|ES256K|Ed25519|RSA1_5|RSA-OAEP(-256|-384|-512)?"
              + "|(ECDH-ES\\+)?A(128|192|256)KW|ECDH-ES|A(128|192|256)GCM(KW)?"
              + "|PBES2-HS(256\\+A128|384\\+A192|512\\+A256)KW"
              + "|A(128CBC-HS256|192CBC-HS384|256CBC-HS512)");

  static TokenKey ofSecret(byte[] secret) {
    return new TokenKey(new PublicKey.Unknown(), secret, false, "", "");
  }

  /** From a PEM certificate or public key, a JSON Web Key, or a set of those. */
  static List<TokenKey> read(String text, RegoMeter meter) {
    List<PemBlock> blocks = PemBlock.all(text, meter);
    if (!blocks.isEmpty()) {
      PemBlock block = blocks.get(0);
      Undefined.unless(block.end() == text.length());
      PublicKey key =
          switch (block.label()) {
            case "CERTIFICATE" -> Certificate.parse(block.content(), meter).key();
            case "PUBLIC KEY" -> PublicKey.parse(block.content(), meter);
            default -> throw new Undefined();
          };
      return List.of(new TokenKey(key, null, false, "", ""));
    }
    Value json = JsonReader.parse(text, meter);
    Value set = json instanceof MapValue map ? map.get("keys") : null;
    List<Value> keys = set == null ? List.of(json) : Operands.array(set).items();
    Undefined.unless(keys.size() <= MAX_KEYS);
    return keys.stream()
        .map(key -> ofJson(key, meter))
        .filter(key -> !OTHER_ALGORITHM.matcher(key.algorithm).matches())
        .toList();
  }

  private static TokenKey ofJson(Value json, RegoMeter meter) {
    meter.work(STEPS_PER_KEY);
    String algorithm = text(json, "alg");
    Undefined.unless(
        json.at("alg").isNull()
            || TokenAlgorithm.BY_NAME.containsKey(algorithm)
            || OTHER_ALGORITHM.matcher(algorithm).matches());
    List.of("use", "x5t", "x5t#S256", "x5u").forEach(name -> text(json, name));
    list(json, "key_ops").forEach(Operands::string);
    list(json, "x5c").forEach(each -> Certificate.parse(Encodings.base64(each, meter), meter));
    boolean symmetric = text(json, "kty").equals("oct");
    return new TokenKey(
        symmetric ? new PublicKey.Unknown() : publicKey(json, meter),
        symmetric ? bytes(json, "k", meter) : null,
        !json.at("d").isNull(),
        text(json, "kid"),
        algorithm);
  }

  private static PublicKey publicKey(Value json, RegoMeter meter) {
    String curve = text(json, "crv");
    return switch (text(json, "kty")) {
      case "RSA" -> {
        BigInteger exponent = new BigInteger(1, bytes(json, "e", meter));
        boolean hasPrimes = !json.at("p").isNull() && !json.at("q").isNull();
        Undefined.unless(exponent.testBit(0) && (json.at("d").isNull() || hasPrimes));
        yield new PublicKey.Rsa(new BigInteger(1, bytes(json, "n", meter)), exponent);
      }
      case "EC" ->
          PublicKey.Ec.of(
              Arrays.stream(Curve.values())
                  .filter(known -> curve.equals(known.jwkName()))
                  .findFirst()
                  .orElseThrow(Undefined::new),
              bytes(json, "x", meter),
              bytes(json, "y", meter),
              meter);
      case "OKP" -> {
        PublicKey key = new PublicKey.Ed25519(bytes(json, "x", meter));
        Undefined.unless(curve.equals("Ed25519") || curve.equals("X25519"));
        yield curve.equals("Ed25519") ? key : new PublicKey.Unknown();
      }
      default -> throw new Undefined();
    };
  }

  private static String text(Value json, String name) {
    return json.at(name).isNull() ? "" : Operands.string(json.at(name));
  }

  private static List<Value> list(Value json, String name) {
    return json.at(name).isNull() ? List.of() : Operands.array(json.at(name)).items();
  }

  /** Either alphabet of base64 is taken. */
  private static byte[] bytes(Value json, String name, RegoMeter meter) {
    String text = Operands.scanned(json.at(name), meter).replace('+', '-').replace('/', '_');
    Undefined.unless(!text.isEmpty());
    return Encodings.base64Url(text, meter);
  }
}
