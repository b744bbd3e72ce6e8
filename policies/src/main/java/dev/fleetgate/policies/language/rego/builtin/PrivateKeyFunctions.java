package dev.fleetgate.policies.language.rego.builtin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.certificate.GoJson;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.crypto.Certificate;
import dev.fleetgate.policies.support.crypto.PemBlock;
import dev.fleetgate.policies.support.crypto.PrivateKey;
import dev.fleetgate.policies.support.crypto.PrivateKeyParser;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** {@code crypto.parse_private_keys}, and the functions of {@code crypto.x509} that read one. */
final class PrivateKeyFunctions {
  private static final String BEGIN = "-----BEGIN ";

  private PrivateKeyFunctions() {}

  static void define(BuiltinTable table) {
    table.add(
        "crypto.parse_private_keys",
        (text, meter) ->
            Operands.string(text).isEmpty()
                ? NullValue.NULL
                : Results.array(
                    read(text, meter).stream().map(new KeyJson(meter)::privateKey).toList(),
                    meter));
    table.add("crypto.x509.parse_rsa_private_key", PrivateKeyFunctions::firstAsWebKey);
    table.add("crypto.x509.parse_keypair", PrivateKeyFunctions::pair);
  }

  /** From PEM, or from base64 of it. Other blocks are skipped. */
  private static List<PrivateKey> read(Value given, RegoMeter meter) {
    String text = Operands.string(given);
    try {
      text = new String(Encodings.base64(given, meter), ISO_8859_1);
    } catch (Undefined notBase64) {
      meter.work(Undefined.STEPS);
    }
    return PemBlock.all(text, meter).stream()
        .flatMap(block -> Stream.ofNullable(PrivateKeyParser.byLabel(block, meter)))
        .toList();
  }

  /** Of any type, in spite of the function's name. */
  private static Value firstAsWebKey(Value given, RegoMeter meter) {
    Undefined.unless(!Operands.string(given).isEmpty());
    byte[] pem = Certificates.plainOrBase64(given, "-----BEGIN", meter);
    List<PrivateKey> keys = read(new StringValue(new String(pem, ISO_8859_1)), meter);
    return keys.isEmpty() ? NullValue.NULL : new KeyJson(meter).webKey(keys.get(0));
  }

  private static Value pair(Value certificates, Value keys, RegoMeter meter) {
    List<byte[]> chain = contents(certificates, "CERTIFICATE"::equals, meter);
    List<byte[]> encodedKeys =
        contents(keys, label -> (" " + label).endsWith(" PRIVATE KEY"), meter);
    Undefined.unless(!chain.isEmpty() && !encodedKeys.isEmpty());
    Certificate leaf = Certificate.parse(chain.get(0), meter);
    PrivateKey key = PrivateKeyParser.anyForm(encodedKeys.get(0), meter);
    Undefined.unless(!(key instanceof PrivateKey.X25519) && key.publicKey().equals(leaf.key()));
    return MapValue.builder()
        .put("Certificate", GoJson.slice(chain, der -> GoJson.bytes(der, meter), meter))
        .put("PrivateKey", new KeyJson(meter).privateKey(key))
        .put("SupportedSignatureAlgorithms", NullValue.NULL)
        .put("OCSPStaple", NullValue.NULL)
        .put("SignedCertificateTimestamps", NullValue.NULL)
        .put("Leaf", new KeyJson(meter).certificates().certificate(leaf))
        .build();
  }

  /** From PEM, or from base64 of PEM or of one element's DER. */
  private static List<byte[]> contents(Value given, Predicate<String> label, RegoMeter meter) {
    byte[] bytes = Certificates.plainOrBase64(given, BEGIN, meter);
    String text = new String(bytes, ISO_8859_1);
    return text.startsWith(BEGIN)
        ? PemBlock.all(text, meter).stream()
            .filter(block -> label.test(block.label()))
            .map(PemBlock::content)
            .toList()
        : List.of(bytes);
  }
}
