package dev.fleetgate.policies.support.crypto;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import dev.fleetgate.policies.support.golang.GoAddress;
import dev.fleetgate.policies.support.golang.GoUrl;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The names that a CA may, and may not, issue certificates for.
 *
 * @param hasOtherTypes whether it also constrains names of a type that Go does not check
 */
public record NameConstraints(
    boolean critical, Subtrees permitted, Subtrees excluded, boolean hasOtherTypes) {
  @SuppressWarnings("ArrayRecordComponent")
  public record Range(byte[] address, byte[] mask) {
    static Range parse(byte[] both) {
      Malformed.unless(both.length == 8 || both.length == 32);
      int half = both.length / 2;
      Range range =
          new Range(Arrays.copyOf(both, half), Arrays.copyOfRange(both, half, both.length));
      BigInteger mask = new BigInteger(1, range.mask);
      Malformed.unless(
          mask.signum() == 0 || mask.getLowestSetBit() + mask.bitCount() == half * Byte.SIZE);
      return range;
    }

    boolean contains(byte[] other) {
      return other.length == address.length
          && IntStream.range(0, other.length)
              .allMatch(i -> ((other[i] ^ address[i]) & mask[i]) == 0);
    }
  }

  public record Subtrees(
      List<String> hosts, List<String> emails, List<Range> ranges, List<String> uriHosts) {
    static Subtrees parse(List<Der> subtrees) {
      Subtrees all =
          new Subtrees(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
      for (Der subtree : subtrees) {
        Der base = subtree.fields().next();
        switch (base.tag()) {
          case AlternativeNames.HOST -> all.hosts.add(domain(base.ascii()));
          case AlternativeNames.ADDRESS -> all.ranges.add(Range.parse(base.content()));
          case AlternativeNames.EMAIL -> {
            String email = base.ascii();
            Malformed.unless(!email.contains("@") || Mailbox.parse(email) != null);
            all.emails.add(email.contains("@") ? email : domain(email));
          }
          case AlternativeNames.URI -> {
            Malformed.unless(GoAddress.parse(base.ascii()) == null);
            all.uriHosts.add(domain(base.ascii()));
          }
          default -> {}
        }
      }
      return all;
    }

    private static String domain(String name) {
      Malformed.unless(
          !name.equals(".")
              && AlternativeNames.isDomain(name.startsWith(".") ? name.substring(1) : name));
      return name;
    }

    int size() {
      return hosts.size() + emails.size() + ranges.size() + uriHosts.size();
    }
  }

  /** Null if the extension is missing. */
  static @Nullable NameConstraints parse(@Nullable Extension extension, ResourceMeter meter) {
    if (extension == null) {
      return null;
    }
    Der.Fields fields = Der.only(extension.value().content(), meter).fields();
    List<Der> permits = fields.optionalItems(Der.CONSTRUCTED);
    List<Der> excludes = fields.optionalItems(Der.CONSTRUCTED + 1);
    int count = permits.size() + excludes.size();
    Malformed.unless(fields.left().isEmpty() && count > 0);
    Subtrees permitted = Subtrees.parse(permits);
    Subtrees excluded = Subtrees.parse(excludes);
    return new NameConstraints(
        extension.critical(), permitted, excluded, permitted.size() + excluded.size() < count);
  }

  boolean allow(AlternativeNames names, ResourceMeter meter) {
    return names.hosts().stream().allMatch(host -> allowHost(host, Subtrees::hosts, meter))
        && names.uris().stream().allMatch(uri -> allowUri(uri, meter))
        && names.emails().stream().allMatch(email -> allowEmail(Mailbox.parse(email), meter))
        && names.addresses().stream()
            .allMatch(
                address -> {
                  meter.work(10L * (permitted.ranges.size() + excluded.ranges.size()));
                  Predicate<Range> holds = range -> range.contains(address);
                  return allow(Subtrees::ranges, holds, holds);
                });
  }

  private <T> boolean allow(
      Function<Subtrees, List<T>> type, Predicate<T> permits, Predicate<T> excludes) {
    return (type.apply(permitted).isEmpty() || type.apply(permitted).stream().anyMatch(permits))
        && type.apply(excluded).stream().noneMatch(excludes);
  }

  private boolean allowHost(
      String host, Function<Subtrees, List<String>> type, ResourceMeter meter) {
    meter.work(10L + host.length());
    return AlternativeNames.isDomain(host)
        && allow(
            type,
            domain -> isWithin(host, domain, meter),
            domain -> mayBeWithin(host, domain, meter));
  }

  /** A URI without a host name cannot be checked, and is refused. */
  private boolean allowUri(GoUrl uri, ResourceMeter meter) {
    String host = uri.hostname();
    return !uri.host().isEmpty()
        && !host.contains(":")
        && GoAddress.parse(host) == null
        && allowHost(host, Subtrees::uriHosts, meter);
  }

  private boolean allowEmail(@Nullable Mailbox mailbox, ResourceMeter meter) {
    if (mailbox == null) {
      return false;
    }
    Predicate<String> isIt =
        constraint -> {
          meter.work(10L + constraint.length());
          return mailbox.equals(Mailbox.parse(constraint));
        };
    return allow(
        Subtrees::emails,
        isIt.or(domain -> isWithin(mailbox.domain(), domain, meter)),
        isIt.or(domain -> mayBeWithin(mailbox.domain(), domain, meter)));
  }

  /** A domain with a leading dot holds only the names below it. */
  private static boolean isWithin(String host, String domain, ResourceMeter meter) {
    meter.work(2 + domain.length() / 4);
    int start = host.length() - domain.length();
    return domain.isEmpty()
        || (host.regionMatches(true, start, domain, 0, domain.length())
            && (start == 0 || domain.startsWith(".") || host.charAt(start - 1) == '.'));
  }

  /** A wildcard is excluded with any one name that it stands for. */
  private static boolean mayBeWithin(String host, String domain, ResourceMeter meter) {
    if (isWithin(host, domain, meter)) {
      return true;
    }
    meter.scan(host.length());
    String parent = withoutFirstLabel(domain);
    return host.startsWith("*")
        && !parent.isEmpty()
        && parent.equalsIgnoreCase(withoutFirstLabel(host));
  }

  /** From its first dot on; empty if it has none. */
  static String withoutFirstLabel(String name) {
    return name.contains(".") ? name.substring(name.indexOf('.')) : "";
  }

  /** An address of RFC 2821, with its local part unquoted and its domain in lower case. */
  private record Mailbox(String local, String domain) {
    private static final CharMatcher ATOM =
        CharMatcher.inRange('!', '~').and(CharMatcher.noneOf("\"(),:;<>@[]"));
    private static final CharMatcher QUOTED = CharMatcher.noneOf("\"\0\t\n\r");

    static @Nullable Mailbox parse(String text) {
      boolean quoted = text.startsWith("\"");
      StringBuilder unescaped = new StringBuilder();
      int at = quoted ? 1 : 0;
      while (at < text.length() - 1 && (quoted ? QUOTED : ATOM).matches(text.charAt(at))) {
        at += text.charAt(at) == '\\' ? 1 : 0;
        unescaped.append(text.charAt(at++));
      }
      String local = unescaped.toString();
      String separator = quoted ? "\"@" : "@";
      boolean strayDot = local.startsWith(".") || local.endsWith(".") || local.contains("..");
      if (!text.startsWith(separator, at) || (!quoted && (local.isEmpty() || strayDot))) {
        return null;
      }
      String domain = text.substring(at + separator.length());
      return AlternativeNames.isDomain(domain)
          ? new Mailbox(local, Ascii.toLowerCase(domain))
          : null;
    }
  }
}
