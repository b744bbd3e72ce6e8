package dev.fleetgate.policies.language.cel.library;

import static dev.cel.common.types.SimpleType.BYTES;
import static dev.cel.common.types.SimpleType.STRING;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.language.cel.runtime.BytesValue;
import dev.fleetgate.policies.language.cel.runtime.ErrorValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Base64;

/** cel-go's encoders extension. */
final class EncodersExtension {
  private static final CharMatcher LINE_BREAKS = CharMatcher.anyOf("\r\n");

  private EncodersExtension() {}

  static void define(Definitions library) {
    library
        .function("base64.encode", BYTES)
        .returns(STRING)
        .runsText(
            call -> {
              BytesValue bytes = call.get(0, BytesValue.class);
              call.meter().allocateText(2L * bytes.octets().length());
              return Base64.getEncoder().encodeToString(bytes.toArray());
            });
    library.function("base64.decode", STRING).returns(BYTES).runs(EncodersExtension::decode);
  }

  /** Padding may be left out, and line breaks are skipped. */
  private static Value decode(CallArguments call) {
    try {
      return BytesValue.of(Base64.getDecoder().decode(LINE_BREAKS.removeFrom(call.textToParse(0))));
    } catch (IllegalArgumentException invalid) {
      return new ErrorValue("illegal base64 data");
    }
  }
}
