package dev.fleetgate.gateway.image.http;

import com.google.common.net.InetAddresses;
import java.math.BigInteger;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Tells the internet's addresses from those that lead into the gateway's own networks. */
public final class PublicAddresses {
  private record Range(BigInteger start, int width, int bits) {
    static Range of(String start, int bits) {
      byte[] address = InetAddresses.forString(start).getAddress();
      return new Range(new BigInteger(1, address), 8 * address.length, bits);
    }

    boolean contains(byte[] address) {
      return 8 * address.length == width
          && new BigInteger(1, address).xor(start).bitLength() <= width - bits;
    }
  }

  private static final List<Range> NOT_PUBLIC =
      List.of(
          Range.of("0.0.0.0", 8),
          Range.of("10.0.0.0", 8),
          Range.of("100.64.0.0", 10), // Carrier-grade NAT, and many Pod networks
          Range.of("127.0.0.0", 8),
          Range.of("168.63.129.16", 32), // Azure's platform services
          Range.of("169.254.0.0", 16),
          Range.of("172.16.0.0", 12),
          Range.of("192.0.0.0", 24),
          Range.of("192.0.2.0", 24),
          Range.of("192.88.99.0", 24),
          Range.of("192.168.0.0", 16),
          Range.of("198.18.0.0", 15),
          Range.of("198.51.100.0", 24),
          Range.of("203.0.113.0", 24),
          Range.of("224.0.0.0", 3), // Multicast, reserved and broadcast
          Range.of("2001::", 23), // Teredo, among others
          Range.of("2001:db8::", 32),
          Range.of("3fff::", 20));

  private static final Range GLOBAL_UNICAST = Range.of("2000::", 3);
  private static final Range SIX_TO_FOUR = Range.of("2002::", 16);
  private static final Range NAT64 = Range.of("64:ff9b::", 96);
  private static final Range MAPPED = new Range(BigInteger.valueOf(0xffffL << 32), 128, 96);

  private PublicAddresses() {}

  /** An IPv6 address that stands for an IPv4 address is judged as that one. */
  public static boolean contains(InetAddress address) {
    return contains(address.getAddress());
  }

  private static boolean contains(byte[] address) {
    if (Stream.of(NAT64, MAPPED).anyMatch(range -> range.contains(address))) {
      return contains(Arrays.copyOfRange(address, 12, 16));
    }
    if (SIX_TO_FOUR.contains(address)) {
      return contains(Arrays.copyOfRange(address, 2, 6));
    }
    return (address.length == 4 || GLOBAL_UNICAST.contains(address))
        && NOT_PUBLIC.stream().noneMatch(range -> range.contains(address));
  }
}
