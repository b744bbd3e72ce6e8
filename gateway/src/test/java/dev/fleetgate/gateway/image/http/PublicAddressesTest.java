package dev.fleetgate.gateway.image.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.InetAddresses;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The addresses are only data here: nothing is resolved or called. */
class PublicAddressesTest {
  private static void expect(boolean isPublic, String addresses) {
    assertThat(addresses.strip().split("\\s+", -1))
        .allMatch(text -> PublicAddresses.contains(InetAddresses.forString(text)) == isPublic);
  }

  @Test
  void refusesBothEndsOfEachPrivateRange() {
    expect(
        false,
        """
        0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255
        127.0.0.1 127.255.255.255 169.254.0.0 169.254.255.255 168.63.129.16
        172.16.0.0 172.31.255.255 192.0.0.192 192.168.0.0 192.168.255.255
        198.18.0.0 198.19.255.255 224.0.0.1 240.0.0.0 255.255.255.255
        :: ::1 ::7f00:1 ::ffff:0:a00:1 fc00:: fdff:ffff::1 fe80::1 febf::1 fec0::1 ff02::1
        64:ff9b::a00:1 64:ff9b:1::808:808 2002:a9fe:1::1 2001::1 2001:db8::1 100::1
        """);
  }

  @Test
  void allowsTheirNeighbours() {
    expect(
        true,
        """
        1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0
        169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0
        198.17.255.255 198.20.0.0 223.255.255.255 2001:200::1 2600::1 2a00::1 64:ff9b::b00:1
        """);
  }

  @Test
  void anEmbeddedAddressIsJudgedAsItself() throws UnknownHostException {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      InetAddress plain = InetAddresses.fromInteger(random.nextInt());
      String hex = HexFormat.of().formatHex(plain.getAddress());
      for (String embedded :
          new String[] {
            "0".repeat(20) + "ffff" + hex,
            "0064ff9b" + "0".repeat(16) + hex,
            "2002" + hex + "0".repeat(20)
          }) {
        InetAddress wide = Inet6Address.getByAddress(null, HexFormat.of().parseHex(embedded), -1);
        assertThat(PublicAddresses.contains(wide))
            .as(embedded)
            .isEqualTo(PublicAddresses.contains(plain));
      }
    }
  }
}
