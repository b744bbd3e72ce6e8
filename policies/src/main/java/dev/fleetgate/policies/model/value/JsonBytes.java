package dev.fleetgate.policies.model.value;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads the text of a document eight bytes at a time. */
final class JsonBytes {
  private static final long EACH_BYTE = 0x0101010101010101L;

  private final ByteBuffer bytes;

  JsonBytes(byte[] json) {
    this.bytes = ByteBuffer.wrap(json).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The position of the next quote, backslash, control character or byte outside ASCII. */
  int endOfPlainText(int start) {
    for (int at = start; ; at += Long.BYTES) {
      long word = wordAt(at);
      // A subtraction sets the high bit of a byte that is too small. It may set later ones too.
      long quotes = (word ^ ('"' * EACH_BYTE)) - EACH_BYTE;
      long backslashes = (word ^ ('\\' * EACH_BYTE)) - EACH_BYTE;
      long controls = word - ' ' * EACH_BYTE;
      long stops = (quotes | backslashes | controls | word) & (EACH_BYTE << 7);
      if (stops != 0) {
        return at + Long.numberOfTrailingZeros(stops) / Byte.SIZE;
      }
    }
  }

  /** With zeros from {@code end} on, which must be after {@code start}. */
  long word(int start, int end) {
    return wordAt(start) & (-1L >>> (Byte.SIZE * Math.max(0, Long.BYTES - (end - start))));
  }

  /** The first byte is the lowest. Past the end of the document they are zero. */
  private long wordAt(int start) {
    if (start <= bytes.limit() - Long.BYTES) {
      return bytes.getLong(start);
    }
    long word = 0;
    for (int at = bytes.limit() - 1; at >= start; at--) {
      word = word << Byte.SIZE | Byte.toUnsignedLong(bytes.get(at));
    }
    return word;
  }
}
