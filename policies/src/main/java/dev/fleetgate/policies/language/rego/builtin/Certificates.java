package dev.fleetgate.policies.language.rego.builtin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.crypto.Certificate;
import dev.fleetgate.policies.support.crypto.CertificateRequest;
import dev.fleetgate.policies.support.crypto.ChainVerifier;
import dev.fleetgate.policies.support.crypto.ExtendedKeyUsage;
import dev.fleetgate.policies.support.crypto.Malformed;
import dev.fleetgate.policies.support.crypto.PemBlock;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;

/** {@code crypto.x509.*}, except for private keys. */
final class Certificates {
  private static final Value UNVERIFIED = ListValue.of(BoolValue.FALSE, ListValue.EMPTY);
  private static final CharMatcher QUOTE = CharMatcher.is('"');

  private Certificates() {}

  static void define(BuiltinTable table) {
    table.add(
        "crypto.x509.parse_certificates",
        (text, meter) -> new KeyJson(meter).certificates().withUriStrings(read(text, meter)));
    table.add("crypto.x509.parse_certificate_request", Certificates::request);
    table.addImpure(
        "crypto.x509.parse_and_verify_certificates",
        1,
        (all, meter, facts) ->
            verify(
                all[0],
                () -> options(MapValue.EMPTY, Times.now(facts), meter),
                new KeyJson(meter).certificates()::withUriStrings,
                meter));
    table.addImpure(
        "crypto.x509.parse_and_verify_certificates_with_options",
        2,
        (all, meter, facts) -> {
          Value options = Operands.object(all[1]);
          return verify(
              all[0],
              () -> options(options, Times.now(facts), meter),
              new KeyJson(meter).certificates()::all,
              meter);
        });
  }

  /** The bytes of a text that starts with the prefix; any other text is taken for base64. */
  static byte[] plainOrBase64(Value text, String prefix, RegoMeter meter) {
    return Operands.string(text).startsWith(prefix)
        ? Operands.bytes(text, meter)
        : Encodings.base64(text, meter);
  }

  /** From PEM, or from base64 of PEM or DER. */
  private static List<Certificate> read(Value given, RegoMeter meter) {
    byte[] bytes = plainOrBase64(given, "-----BEGIN", meter);
    String text = new String(bytes, ISO_8859_1);
    if (!text.startsWith("-----BEGIN")) {
      return Certificate.parseAll(bytes, meter);
    }
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    for (PemBlock block : PemBlock.all(text, meter)) {
      Undefined.unless(block.label().equals("CERTIFICATE"));
      joined.writeBytes(block.content());
    }
    return Certificate.parseAll(joined.toByteArray(), meter);
  }

  private static Value request(Value given, RegoMeter meter) {
    byte[] bytes = plainOrBase64(given, "-----BEGIN CERTIFICATE REQUEST-----", meter);
    List<PemBlock> blocks = PemBlock.all(new String(bytes, ISO_8859_1), meter);
    Undefined.unless(blocks.isEmpty() || blocks.get(0).label().equals("CERTIFICATE REQUEST"));
    return new KeyJson(meter)
        .certificates()
        .request(
            CertificateRequest.parse(blocks.isEmpty() ? bytes : blocks.get(0).content(), meter));
  }

  /** Certificates that cannot be read are unverified, even if the options are invalid too. */
  private static Value verify(
      Value text,
      Supplier<ChainVerifier.Options> options,
      Function<List<Certificate>, Value> describe,
      RegoMeter meter) {
    Operands.string(text);
    List<Certificate> given;
    try {
      given = read(text, meter);
    } catch (Undefined | Malformed unreadable) {
      return UNVERIFIED;
    }
    List<Certificate> chain = ChainVerifier.verify(given, options.get(), meter);
    return chain.isEmpty() ? UNVERIFIED : ListValue.of(BoolValue.TRUE, describe.apply(chain));
  }

  private static ChainVerifier.Options options(Value given, Value clock, RegoMeter meter) {
    Value time = clock;
    String server = "";
    Set<ExtendedKeyUsage> purposes = EnumSet.noneOf(ExtendedKeyUsage.class);
    Members members = Members.of(given, meter);
    for (int i = 0; i < members.size(); i++) {
      meter.work(1);
      Value value = members.valueAt(i);
      if (members.keyAt(i) instanceof StringValue name) {
        switch (name.value()) {
          case "CurrentTime" -> time = value;
          case "DNSName" -> server = QUOTE.trimFrom(Operands.parsed(value, meter));
          case "KeyUsages" -> purposes.addAll(purposes(value, meter));
          // Go 1.26 does not use it either.
          case "MaxConstraintComparisons" -> Operands.integer(value);
          default -> throw new Undefined();
        }
      }
    }
    return new ChainVerifier.Options(
        Instant.ofEpochSecond(0, Operands.integer(time)), server, purposes);
  }

  private static List<ExtendedKeyUsage> purposes(Value names, RegoMeter meter) {
    return Operands.items(names, meter).stream()
        .filter(StringValue.class::isInstance)
        .map(name -> QUOTE.trimFrom(Operands.parsed(name, meter)))
        .map(name -> ExtendedKeyUsage.ofOption(name).orElseThrow(Undefined::new))
        .toList();
  }
}
