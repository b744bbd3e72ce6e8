package dev.fleetgate.policies.support.crypto;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import dev.fleetgate.policies.support.golang.GoAddress;
import dev.fleetgate.policies.support.golang.GoUrl;
import dev.fleetgate.policies.support.golang.GoUrlParser;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The subject alternative names of the four types that Go reads.
 *
 * @param addresses of 4 or 16 bytes
 */
public record AlternativeNames(
    List<String> hosts, List<String> emails, List<byte[]> addresses, List<GoUrl> uris) {
  static final int EMAIL = Der.IMPLICIT + 1;
  static final int HOST = Der.IMPLICIT + 2;
  static final int URI = Der.IMPLICIT + 6;
  static final int ADDRESS = Der.IMPLICIT + 7;

  private static final int STEPS_PER_URI = 200;
  private static final int BYTES_PER_URI = 512;
  private static final Pattern LABEL = Pattern.compile("\\w[\\w-]*+");

  static AlternativeNames parse(@Nullable Extension extension, ResourceMeter meter) {
    AlternativeNames names =
        new AlternativeNames(
            new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Der name : Extension.items(extension, meter)) {
      switch (name.tag()) {
        case EMAIL -> names.emails.add(name.ascii());
        case HOST -> names.hosts.add(name.ascii());
        case URI -> names.uris.add(uri(name.ascii(), meter));
        case ADDRESS -> {
          byte[] address = name.content();
          Malformed.unless(address.length == 4 || address.length == 16);
          names.addresses.add(address);
        }
        default -> {}
      }
    }
    return names;
  }

  private static GoUrl uri(String text, ResourceMeter meter) {
    meter.work(STEPS_PER_URI + 4L * text.length());
    meter.allocate(BYTES_PER_URI);
    try {
      GoUrl uri = GoUrlParser.parse(text);
      Malformed.unless(isDomain(uri.host()));
      return uri;
    } catch (GoUrlParser.InvalidUrl invalid) {
      throw new Malformed();
    }
  }

  /** Go's loose test: empty, or labels of printable ASCII. */
  static boolean isDomain(String name) {
    return CharMatcher.inRange('!', '~').matchesAllOf(name)
        && !name.startsWith(".")
        && !name.endsWith(".")
        && !name.contains("..");
  }

  boolean isEmpty() {
    return hosts.isEmpty() && emails.isEmpty() && addresses.isEmpty() && uris.isEmpty();
  }

  /** Whether a server of this name or address may use the certificate. */
  boolean cover(String server, ResourceMeter meter) {
    meter.work((1L + hosts.size() + addresses.size()) * (20 + server.length() / 4));
    boolean bracketed = server.startsWith("[") && server.endsWith("]");
    GoAddress address =
        GoAddress.parse(bracketed ? server.substring(1, server.length() - 1) : server);
    if (address != null) {
      return addresses.stream().anyMatch(own -> GoAddress.of(own).equals(address.unmapped()));
    }
    String name = Ascii.toLowerCase(server);
    String relative = name.endsWith(".") ? name.substring(0, name.length() - 1) : name;
    Set<String> patterns = new HashSet<>(name.equals(".") ? List.of() : List.of(name));
    if (isHostName(relative)) {
      patterns.add(relative);
      if (relative.contains(".")) {
        patterns.add("*" + NameConstraints.withoutFirstLabel(relative));
      }
    }
    return hosts.stream().map(Ascii::toLowerCase).anyMatch(patterns::contains);
  }

  private static boolean isHostName(String name) {
    return Splitter.on('.').splitToStream(name).allMatch(LABEL.asMatchPredicate());
  }
}
