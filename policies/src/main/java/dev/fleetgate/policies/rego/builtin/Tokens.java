package dev.fleetgate.policies.rego.builtin;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.rego.value.Members;
import dev.fleetgate.policies.rego.value.Meter;
import dev.fleetgate.policies.value.ListValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;
import java.util.HexFormat;
import java.util.List;

/** {@code io.jwt.decode}, which verifies nothing. */
final class Tokens {
  private Tokens() {}

  static void define(Table table) {
    table.add("io.jwt.decode", (token, meter) -> decode(Operands.string(token), meter));
  }

  /** A nested token is at least a quarter shorter than its wrapper, which bounds the recursion. */
  private static Value decode(String token, Meter meter) {
    meter.scan(token.length());
    List<String> parts = Splitter.on('.').limit(4).splitToList(token);
    Undefined.unless(parts.size() == 3);
    Value header = Operands.object(JsonReader.parse(text(parts.get(0), meter), meter));
    Undefined.unless(Members.get(header, new StringValue("enc"), meter) == null);
    String payload = text(parts.get(1), meter);
    if (header.at("cty").text().equals("JWT")) {
      return decode(CharMatcher.anyOf("\"'").trimFrom(payload), meter);
    }
    String signature = HexFormat.of().formatHex(Encodings.base64Url(parts.get(2), meter));
    return ListValue.of(
        header, Operands.object(JsonReader.parse(payload, meter)), Results.text(signature, meter));
  }

  private static String text(String part, Meter meter) {
    return Results.text(Encodings.base64Url(part, meter), meter).text();
  }
}
