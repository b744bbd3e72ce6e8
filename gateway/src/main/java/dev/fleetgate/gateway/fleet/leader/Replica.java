package dev.fleetgate.gateway.fleet.leader;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * This process, as a Lease names it.
 *
 * @param name no other process may have it, or both would lead
 * @param url its admin port, as others reach it; may be empty
 */
public record Replica(String name, String url) {
  public Replica {
    if (name.isEmpty()) {
      throw new IllegalArgumentException("a replica needs a name");
    }
  }

  /** May block on DNS, so call it off the event loop. */
  public static Replica local(String url) {
    return new Replica(hostName() + "_" + UUID.randomUUID().toString().substring(24), url);
  }

  /** Except on Linux, it may block on DNS. */
  public static String hostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException notLinux) {
      return resolvedHostName();
    }
  }

  private static String resolvedHostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "unknown-host";
    }
  }
}
