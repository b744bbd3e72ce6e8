package dev.fleetgate.policies.dialect.kyverno.match;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.match.BuiltInPlurals;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.support.budget.StepMeter;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One of the kinds in a filter, such as {@code Pod}, {@code apps/v1/Deployment} or {@code
 * Pod/exec}. Each part may have wildcards.
 */
record KindSelector(
    String text, Wildcard group, Wildcard version, Wildcard kind, Wildcard subResource) {
  /** For work that is done once for a policy or a target, and not for a request. */
  static final StepMeter FREE = steps -> {};

  private static final String ANY = MatchRule.ANY;
  private static final String EPHEMERAL = "ephemeralcontainers";
  private static final Pattern VERSION = Pattern.compile("v\\d((alpha|beta)\\d)?|\\*");

  /** Empty for a text of more than four parts, or without a kind. */
  static Optional<KindSelector> parse(String text) {
    // After the last slash, a dot also sets off the subresource.
    int last = text.lastIndexOf('/') + 1;
    List<String> parts =
        new ArrayList<>(
            Splitter.on('/')
                .splitToList(text.substring(0, last) + text.substring(last).replace('.', '/')));
    if (parts.size() > 4) {
      return Optional.empty();
    }
    int omitted =
        switch (parts.size()) {
          case 1 -> 2;
          case 2 -> startsWithVersion(parts) ? 1 : 2;
          case 3 -> VERSION.matcher(parts.get(0)).matches() ? 1 : 0;
          default -> 0;
        };
    parts.addAll(0, Collections.nCopies(omitted, ANY));
    parts.add("");
    List<Wildcard> globs = parts.stream().map(Wildcard::of).toList();
    return parts.get(2).isEmpty()
        ? Optional.empty()
        : Optional.of(
            new KindSelector(text, globs.get(0), globs.get(1), globs.get(2), globs.get(3)));
  }

  /** After a star, a word in lower case is a subresource and not a kind. */
  private static boolean startsWithVersion(List<String> parts) {
    String second = parts.get(1);
    return parts.get(0).equals(ANY)
        ? !second.equals(second.toLowerCase(Locale.ROOT))
        : VERSION.matcher(parts.get(0)).matches();
  }

  /** Whether it matches whatever the request's stars stand for. */
  boolean matches(RequestKind request, StepMeter meter) {
    return matches(kind, request.kind(), meter)
        && matches(subResource, request.subResource(), meter)
        && matches(group, request.group(), meter)
        && matches(version, request.version(), meter);
  }

  private static boolean matches(Wildcard glob, String part, StepMeter meter) {
    return part.equals(ANY) ? glob.toString().equals(ANY) : glob.matches(part, meter);
  }

  boolean mayMatch(RequestKind request) {
    return mayMatch(kind, request.kind())
        && mayMatch(subResource, request.subResource())
        && mayMatch(group, request.group())
        && mayMatch(version, request.version());
  }

  private static boolean mayMatch(Wildcard glob, String part) {
    return part.equals(ANY) || glob.matches(part, FREE);
  }

  /** Whatever selects Pods also selects their ephemeral containers. */
  Stream<KindSelector> withEphemeralContainers() {
    RequestKind pod = new RequestKind("", "v1", "Pod", "");
    return mayMatch(pod) && subResource.toString().isEmpty()
        ? Stream.of(
            this,
            new KindSelector(
                text,
                Wildcard.of(""),
                Wildcard.of("v1"),
                Wildcard.of("Pod"),
                Wildcard.of(EPHEMERAL)))
        : Stream.of(this);
  }

  /**
   * Without a group, a built-in kind's name stands for its resource in every group. That covers a
   * custom kind of the same name, such as Knative's Service, without asking for every request.
   */
  MatchRule matchRule(Set<Operation> operations) {
    String name = orAny(kind);
    String sub = orAny(subResource);
    String plural =
        (orAny(group).equals(ANY)
                ? BuiltInPlurals.ofKind(name)
                : BuiltInPlurals.of(orAny(group), name))
            .orElse(ANY);
    // Other subresources take objects of their own kinds, such as Scale.
    boolean sendsOwnKind = sub.isEmpty() || sub.equals("status");
    return new MatchRule(
        Sets.intersection(operations, possibleOperations(sub)),
        List.of(orAny(group)),
        List.of(orAny(version)),
        List.of(new ResourceRule.Path(plural, sub).toString()),
        sendsOwnKind ? List.of(name) : MatchRule.ALL,
        ANY);
  }

  private static Set<Operation> possibleOperations(String subResource) {
    return switch (subResource) {
      case "" -> EnumSet.complementOf(EnumSet.of(Operation.CONNECT));
      case EPHEMERAL, "status", "scale" -> EnumSet.of(Operation.UPDATE);
      default -> EnumSet.allOf(Operation.class);
    };
  }

  private static String orAny(Wildcard glob) {
    return Wildcard.isIn(glob.toString()) ? ANY : glob.toString();
  }

  @Override
  public String toString() {
    return text;
  }
}
