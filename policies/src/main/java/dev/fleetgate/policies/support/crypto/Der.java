package dev.fleetgate.policies.support.crypto;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.ASN1InputStream;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.ASN1Set;
import org.bouncycastle.asn1.ASN1TaggedObject;
import org.bouncycastle.util.BigIntegers;
import org.jspecify.annotations.Nullable;

/** One ASN.1 element in DER. Each accessor refuses an element of another type. */
public final class Der {
  public static final int BOOLEAN = 1;
  public static final int INTEGER = 2;
  public static final int OCTET_STRING = 4;
  public static final int OID = 6;
  static final int BIT_STRING = 3;
  static final int NULL = 5;
  static final int SEQUENCE = 0x30;
  static final int SET = 0x31;

  /** Plus its number, the tag of an implicit scalar. */
  static final int IMPLICIT = 0x80;

  /** Plus its number, the tag of an explicit element, or of an implicit collection. */
  static final int CONSTRUCTED = 0xa0;

  /** Covers the library's objects, and the values that are made of them later. */
  private static final int MEMORY_PER_BYTE = 16;

  /** In bytes. Writing one out takes quadratic time, and a UUID, the longest in use, has 19. */
  private static final int MAX_ARC_BYTES = 32;

  private static final int STEPS_TO_START = 100;
  private static final int STEPS_FOR_STACK_TRACE = 500;

  private final ASN1Primitive parsed;
  private final byte[] encoded;

  private Der(ASN1Primitive parsed) {
    this.parsed = parsed;
    try {
      this.encoded = parsed.getEncoded(ASN1Encoding.DL);
    } catch (IOException unencodable) {
      throw new Malformed();
    }
    // Go reads no tag of more than one byte.
    Malformed.unless((encoded[0] & 0x1f) != 0x1f);
  }

  /** The elements that follow one another in the bytes. */
  static List<Der> all(byte[] bytes, ResourceMeter meter) {
    pay(bytes, meter);
    List<Der> elements = new ArrayList<>();
    for (int at = 0; at < bytes.length; at += elements.get(elements.size() - 1).encoded.length) {
      meter.work(STEPS_TO_START);
      elements.add(at(bytes, at, meter));
    }
    return elements;
  }

  /** Bytes after the first element are ignored. */
  static Der first(byte[] bytes, ResourceMeter meter) {
    pay(bytes, meter);
    return at(bytes, 0, meter);
  }

  static Der only(byte[] bytes, ResourceMeter meter) {
    Der element = first(bytes, meter);
    Malformed.unless(element.encoded.length == bytes.length);
    return element;
  }

  private static void pay(byte[] bytes, ResourceMeter meter) {
    meter.work(STEPS_TO_START + 2L * bytes.length);
    meter.allocate((long) MEMORY_PER_BYTE * bytes.length);
  }

  private static Der at(byte[] bytes, int start, ResourceMeter meter) {
    Der element;
    int left = bytes.length - start;
    try (ASN1InputStream in =
        new ASN1InputStream(new ByteArrayInputStream(bytes, start, left), left)) {
      element = new Der(Malformed.ifNull(in.readObject()));
    } catch (IOException | IllegalArgumentException | IllegalStateException malformed) {
      meter.work(STEPS_FOR_STACK_TRACE);
      throw new Malformed();
    }
    // The library also reads BER, which does not come out as it went in.
    int length = element.encoded.length;
    Malformed.unless(
        length <= left && Arrays.equals(element.encoded, 0, length, bytes, start, start + length));
    return element;
  }

  public int tag() {
    return Byte.toUnsignedInt(encoded[0]);
  }

  /** With its tag and length. Not to be changed. */
  public byte[] encoded() {
    return encoded;
  }

  public byte[] content() {
    return Arrays.copyOfRange(encoded, headerLength(), encoded.length);
  }

  boolean hasContentOf(Der other) {
    return Arrays.equals(
        encoded,
        headerLength(),
        encoded.length,
        other.encoded,
        other.headerLength(),
        other.encoded.length);
  }

  private int headerLength() {
    return encoded[1] < 0 ? 2 + (encoded[1] & 0x7f) : 2;
  }

  Der as(int tag) {
    Malformed.unless(tag() == tag);
    return this;
  }

  List<Der> items(int tag) {
    as(tag);
    Iterable<ASN1Encodable> members =
        parsed instanceof ASN1TaggedObject tagged
            ? ASN1Sequence.getInstance(tagged, false)
            : parsed instanceof ASN1Set set ? set : (ASN1Sequence) parsed;
    List<Der> items = new ArrayList<>();
    members.forEach(member -> items.add(new Der(member.toASN1Primitive())));
    return items;
  }

  List<Der> items() {
    return items(SEQUENCE);
  }

  Fields fields() {
    return fields(SEQUENCE);
  }

  Fields fields(int tag) {
    return new Fields(new ArrayDeque<>(items(tag)));
  }

  public boolean bool() {
    byte value = as(BOOLEAN).content()[0];
    Malformed.unless(value == 0 || value == -1);
    return value != 0;
  }

  BigInteger integer() {
    return ((ASN1Integer) as(INTEGER).parsed).getValue();
  }

  BigInteger positive() {
    BigInteger number = integer();
    Malformed.unless(number.signum() > 0);
    return number;
  }

  /** Reads an integer, whatever its tag. */
  public long smallInteger() {
    byte[] content = content();
    Malformed.unless(content.length > 0 && content.length <= Long.BYTES);
    BigInteger number = new BigInteger(content);
    Malformed.unless(number.toByteArray().length == content.length);
    return number.longValue();
  }

  /** Dotted. Nearly everywhere, Go requires {@link #fitsInts}. */
  public String oid() {
    Malformed.unless(longestArc() <= MAX_ARC_BYTES);
    String oid = anyOid();
    Malformed.unless(fitsInts(oid));
    return oid;
  }

  String anyOid() {
    if (longestArc() > MAX_ARC_BYTES) {
      throw new BudgetExceeded("an object identifier has too long a number");
    }
    return ((ASN1ObjectIdentifier) parsed).getId();
  }

  private int longestArc() {
    int longest = 0;
    int length = 0;
    for (byte digit : as(OID).content()) {
      longest = Math.max(longest, ++length);
      length = digit < 0 ? length : 0;
    }
    return longest;
  }

  public static boolean fitsInts(String oid) {
    return Splitter.on('.').splitToStream(oid).allMatch(arc -> Ints.tryParse(arc) != null);
  }

  /** A bit string's bits, with its padding behind them. */
  byte[] flags() {
    byte[] content = as(BIT_STRING).content();
    Malformed.unless((content[content.length - 1] & ((1 << content[0]) - 1)) == 0);
    return Arrays.copyOfRange(content, 1, content.length);
  }

  /** A bit string's bits, with its padding in front of them. */
  byte[] bits() {
    byte[] flags = flags();
    int padding = content()[0];
    return padding == 0
        ? flags
        : BigIntegers.asUnsignedByteArray(
            flags.length, new BigInteger(1, flags).shiftRight(padding));
  }

  /** Reads an ASCII string, whatever its tag. */
  String ascii() {
    String text = new String(content(), ISO_8859_1);
    Malformed.unless(CharMatcher.ascii().matchesAllOf(text));
    return text;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Der der && Arrays.equals(encoded, der.encoded);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(encoded);
  }

  /** The members of a structure, taken in order. */
  record Fields(Deque<Der> left) {
    Der next() {
      return Malformed.ifNull(left.poll());
    }

    Der next(int tag) {
      return next().as(tag);
    }

    @Nullable Der optional(int tag) {
      return !left.isEmpty() && left.peek().tag() == tag ? left.poll() : null;
    }

    /** None if the member is left out. */
    List<Der> optionalItems(int tag) {
      Der collection = optional(tag);
      return collection == null ? List.of() : collection.items(tag);
    }
  }
}
