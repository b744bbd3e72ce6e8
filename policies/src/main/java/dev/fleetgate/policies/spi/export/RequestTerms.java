package dev.fleetgate.policies.spi.export;

import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.support.golang.GoGlob;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * CEL for the questions that matching asks of a request. None of it can fail: the API server leaves
 * empty fields out, and options such as those of {@code exec} have no metadata.
 */
public final class RequestTerms {
  public static final String KIND = "request.kind.kind";
  public static final String NAMESPACE = "request.?namespace.orValue('')";

  /** The object; or, where there is none, the old object. */
  public static final String LATEST =
      "(object != null ? object : oldObject != null ? oldObject : dyn({}))";

  public static final String FOR_NAMESPACE =
      "(request.resource.group == '' && request.resource.resource == 'namespaces')";

  /** A request for a Namespace itself names it too, but is not inside it. */
  public static final String NAMESPACED = "(" + NAMESPACE + " != '' && !" + FOR_NAMESPACE + ")";

  private RequestTerms() {}

  /** A text field of an object's metadata; empty if it has none. The object must not be null. */
  public static String metadata(String object, String field) {
    return object + ".?metadata.?" + field + ".orValue('')";
  }

  /** Whether the labels of an object, which must not be null, satisfy the selector. */
  public static String selects(LabelSelector selector, String object) {
    return CelSource.all(
        selector.requirements().stream().map(each -> holds(each, object)).toList());
  }

  private static String holds(LabelSelector.Requirement requirement, String object) {
    String labels = object + ".?metadata.?labels.orValue({})";
    String key = CelSource.string(requirement.key());
    String exists = key + " in " + labels;
    String listed =
        CelSource.all(
            exists, labels + "[" + key + "] in " + CelSource.strings(requirement.values()));
    return switch (requirement.operator()) {
      case IN -> listed;
      case NOT_IN -> CelSource.not(listed);
      case EXISTS -> exists;
      case DOES_NOT_EXIST -> CelSource.not(exists);
    };
  }

  /** Whether one of the globs matches the text that {@code subject} gives. */
  public static String matches(List<NameGlob> globs, String subject) {
    List<String> terms = new ArrayList<>();
    List<String> names = globs.stream().flatMap(glob -> glob.literal().stream()).toList();
    if (!names.isEmpty()) {
      terms.add(subject + " in " + CelSource.strings(names));
    }
    globs.stream()
        .filter(glob -> glob.literal().isEmpty())
        .forEach(glob -> terms.add(matches(glob.pieces(), subject, glob.isOpenEnded())));
    return CelSource.any(terms);
  }

  private static String matches(List<String> pieces, String subject, boolean openEnded) {
    if (pieces.stream().allMatch(String::isEmpty)) {
      return CelSource.TRUE;
    } else if (pieces.size() == 2 && openEnded) {
      return subject + ".startsWith(" + CelSource.string(pieces.get(0)) + ")";
    }
    return matchesRegex(
        pieces.stream()
            .map(
                piece -> piece.codePoints().mapToObj(GoGlob::literal).collect(Collectors.joining()))
            .collect(Collectors.joining(".*", "(?s)^", "$")),
        subject);
  }

  public static String anyMatches(List<Wildcard> globs, String subject) {
    return CelSource.any(globs.stream().map(glob -> matches(glob, subject)).toList());
  }

  public static String matches(Wildcard wildcard, String subject) {
    String glob = wildcard.toString();
    if (!Wildcard.isIn(glob)) {
      return subject + " == " + CelSource.string(glob);
    }
    return glob.equals("*")
        ? CelSource.TRUE
        : matchesRegex(
            glob.codePoints()
                .mapToObj(point -> point == '*' ? ".*" : point == '?' ? "." : GoGlob.literal(point))
                .collect(Collectors.joining("", "(?s)^", "$")),
            subject);
  }

  public static String matchesRegex(String regex, String subject) {
    return subject + ".matches(" + CelSource.string(regex) + ")";
  }

  /** Whether the request is inside one of a tenant's namespaces. True if there is no tenant. */
  public static String inside(List<NameGlob> tenant) {
    return tenant.isEmpty()
        ? CelSource.TRUE
        : CelSource.all(NAMESPACED, matches(tenant, NAMESPACE));
  }
}
