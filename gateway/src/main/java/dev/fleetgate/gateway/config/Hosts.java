package dev.fleetgate.gateway.config;

import com.google.common.net.InetAddresses;

/** Tells what a URL's host is without asking DNS. */
final class Hosts {
  private Hosts() {}

  static boolean isLoopback(String host) {
    return host.equals("localhost")
        || (InetAddresses.isUriInetAddress(host)
            && InetAddresses.forUriString(host).isLoopbackAddress());
  }
}
