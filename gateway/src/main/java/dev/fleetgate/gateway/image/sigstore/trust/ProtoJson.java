package dev.fleetgate.gateway.image.sigstore.trust;

import com.google.common.primitives.Longs;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ParsedSize;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.signature.PemText;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;

/**
 * Reads the JSON form of Sigstore's Protobuf messages, in which a missing member has its type's
 * default. Bad input throws {@link IllegalArgumentException}, with a message that quotes none of
 * it.
 */
public final class ProtoJson {
  private static final long MAX_HEAP_BYTES = 64L << 20;

  private ProtoJson() {}

  public static Value parse(byte[] json, String what) {
    if (ParsedSize.ofDensest(json.length).kept() > MAX_HEAP_BYTES
        && ParsedSize.of(json).kept() > MAX_HEAP_BYTES) {
      throw new IllegalArgumentException(what + " would take more than 64 MiB of memory");
    }
    try {
      return Json.parse(json);
    } catch (RuntimeException malformed) {
      throw new IllegalArgumentException(what + " is not valid JSON", malformed);
    }
  }

  /** Protobuf allows both alphabets of base64, and Go's decoder skips line breaks. */
  public static byte[] bytes(Value base64) {
    String text = base64.text().replace("\n", "").replace("\r", "");
    try {
      return Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/'));
    } catch (IllegalArgumentException malformed) {
      throw new IllegalArgumentException("a field is not valid base64", malformed);
    }
  }

  /** A 64-bit number that is not negative, as a JSON number or string. */
  public static long count(Value number) {
    Long parsed =
        number instanceof IntValue integer
            ? Long.valueOf(integer.value())
            : Longs.tryParse(number.isNull() ? "0" : number.text());
    if (parsed == null || parsed < 0) {
      throw new IllegalArgumentException("an index, size or time is negative or malformed");
    }
    return parsed;
  }

  public static List<X509Certificate> certificates(Value chain) {
    return chain.at("certificates").items().stream().map(ProtoJson::certificate).toList();
  }

  public static X509Certificate certificate(Value message) {
    return PemText.certificate(bytes(message.at("rawBytes")));
  }
}
