package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.Numbers;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.source.YamlReader;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoBytes;
import java.util.Base64;
import java.util.HexFormat;
import java.util.function.Function;

/** {@code base64.*}, {@code base64url.*}, {@code hex.*}, and the reading of YAML. */
final class Encodings {
  private Encodings() {}

  static void define(BuiltinTable table) {
    encoder(table, "base64.encode", Base64.getEncoder()::encodeToString);
    encoder(table, "base64url.encode", Base64.getUrlEncoder()::encodeToString);
    encoder(
        table, "base64url.encode_no_pad", Base64.getUrlEncoder().withoutPadding()::encodeToString);
    encoder(table, "hex.encode", HexFormat.of()::formatHex);
    table.add("base64.decode", (text, meter) -> Results.text(base64(text, meter), meter));
    table.add("yaml.unmarshal", Encodings::yaml);
    table.addTest("yaml.is_valid", Encodings::yaml);
    table.addTest("base64.is_valid", Encodings::base64);
    table.add(
        "base64url.decode",
        (text, meter) -> Results.text(base64Url(Operands.string(text), meter), meter));
    table.add(
        "hex.decode",
        (text, meter) ->
            Results.text(decode(Operands.string(text), HexFormat.of()::parseHex, meter), meter));
  }

  private static void encoder(BuiltinTable table, String name, Function<byte[], String> encoding) {
    table.add(
        name,
        (text, meter) -> {
          byte[] bytes = Operands.bytes(text, meter);
          meter.allocateText(2L * bytes.length);
          return new StringValue(encoding.apply(bytes));
        });
  }

  private static Value yaml(Value text, RegoMeter meter) {
    return Undefined.ifNull(YamlReader.parse(Operands.parsed(text, meter), Numbers::of, meter));
  }

  static byte[] base64(Value text, RegoMeter meter) {
    return padded(Operands.string(text), Base64.getDecoder(), meter);
  }

  /** The padding may be left out. */
  static byte[] base64Url(String text, RegoMeter meter) {
    int missing = text.endsWith("=") ? 0 : -text.length() & 3;
    Undefined.unless(missing < 3);
    return padded(text + "=".repeat(missing), Base64.getUrlDecoder(), meter);
  }

  private static byte[] padded(String text, Base64.Decoder decoder, RegoMeter meter) {
    return Undefined.ifNull(GoBytes.fromBase64(text, decoder, meter));
  }

  private static byte[] decode(String text, Function<String, byte[]> decoder, RegoMeter meter) {
    meter.work(4 + text.length() / 8);
    try {
      return decoder.apply(text);
    } catch (IllegalArgumentException malformed) {
      throw Undefined.after(meter);
    }
  }
}
