package dev.fleetgate.policies.support.golang;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.support.budget.StepMeter;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * A Go string is any bytes. Here a byte that is not part of a UTF-8 sequence, called a stray byte,
 * is held as the unpaired surrogate U+DC00 plus its value, so that decoded binary data can be
 * encoded again.
 */
public final class GoBytes {
  private static final int STRAYS = 0xdc00;
  private static final char REPLACEMENT = 0xfffd;
  private static final CharMatcher LINE_BREAK = CharMatcher.anyOf("\r\n");
  private static final int STEPS_FOR_STACK_TRACE = 500;

  private GoBytes() {}

  public static boolean isStray(int point) {
    return point >= STRAYS + 0x80 && point <= STRAYS + 0xff;
  }

  public static String decode(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    if (text.indexOf(REPLACEMENT) < 0) {
      return text;
    }
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(bytes.length);
    while (decoder.decode(in, out, true).isError()) {
      out.put((char) (STRAYS + Byte.toUnsignedInt(in.get())));
    }
    return out.flip().toString();
  }

  public static byte[] encode(String text) {
    if (!hasSurrogates(text)) {
      return text.getBytes(UTF_8);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream(text.length());
    int copied = 0;
    for (int at = 0; at < text.length(); at = text.offsetByCodePoints(at, 1)) {
      if (isStray(text.codePointAt(at))) {
        out.writeBytes(text.substring(copied, at).getBytes(UTF_8));
        out.write(text.charAt(at));
        copied = at + 1;
      }
    }
    out.writeBytes(text.substring(copied).getBytes(UTF_8));
    return out.toByteArray();
  }

  /** Null if it is malformed. Go skips line breaks, and insists on the padding. */
  public static byte @Nullable [] fromBase64(String text, Base64.Decoder decoder, StepMeter meter) {
    meter.work(4 + text.length() / 5);
    String joined = LINE_BREAK.removeFrom(text);
    try {
      return joined.length() % 4 == 0 ? decoder.decode(joined) : null;
    } catch (IllegalArgumentException malformed) {
      meter.work(STEPS_FOR_STACK_TRACE);
      return null;
    }
  }

  /** With U+FFFD for each unpaired surrogate, as Go decodes a stray byte. */
  public static String wellFormed(String text) {
    if (!hasSurrogates(text)) {
      return text;
    }
    StringBuilder out = new StringBuilder(text.length());
    text.codePoints()
        .map(point -> Character.getType(point) == Character.SURROGATE ? REPLACEMENT : point)
        .forEach(out::appendCodePoint);
    return out.toString();
  }

  private static boolean hasSurrogates(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return true;
      }
    }
    return false;
  }
}
