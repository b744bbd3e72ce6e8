package dev.fleetgate.gateway.decisions.search;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Selects records. A record must match one of the values of each criterion. */
public final class RecordFilter {
  /** How a wanted value is compared with a record's text. Only ASCII letters have a case here. */
  private enum Comparison {
    EXACT,
    IGNORING_CASE,
    SUBSTRING,
    /** As an exemption names a policy: {@code policy/binding}, or either half. */
    WHOLE_OR_HALF;

    String normalize(String text) {
      return this == EXACT ? text : Ascii.toLowerCase(text);
    }

    boolean matches(String text, String wanted) {
      return switch (this) {
        case EXACT, IGNORING_CASE -> text.equals(wanted);
        case SUBSTRING -> text.contains(wanted);
        case WHOLE_OR_HALF ->
            text.equals(wanted) || text.startsWith(wanted + "/") || text.endsWith("/" + wanted);
      };
    }
  }

  /** What a parameter looks at: the record, or each of its results. */
  private enum Parameter {
    CLUSTER(Comparison.EXACT),
    NAMESPACE(Comparison.IGNORING_CASE),
    NAME(Comparison.SUBSTRING),
    USER(Comparison.SUBSTRING),
    KIND(Comparison.IGNORING_CASE),
    OPERATION(Comparison.IGNORING_CASE),
    ROUTE(Comparison.EXACT),
    VERDICT(Comparison.EXACT),
    ALLOWED(Comparison.EXACT),
    UID(Comparison.EXACT),
    MESSAGE(Comparison.SUBSTRING),
    SET(Comparison.EXACT),
    POLICY(Comparison.WHOLE_OR_HALF),
    EFFECT(Comparison.EXACT),
    EXEMPTION(Comparison.EXACT);

    final Comparison comparison;
    final String member = EnumNames.of(this);

    Parameter(Comparison comparison) {
      this.comparison = comparison;
    }

    boolean isOfResult() {
      return this == SET || this == POLICY || this == EFFECT || this == EXEMPTION;
    }

    Stream<String> textsOf(Value subject) {
      Value own = subject.at(member);
      if (this == NAME) {
        String namespace = subject.at("namespace").text();
        return Stream.of(namespace.isEmpty() ? own.text() : namespace + "/" + own.text());
      } else if (this == MESSAGE) {
        return Stream.concat(Stream.of(subject), subject.at("results").items().stream())
            .map(each -> each.at(member).text());
      } else if (this == EXEMPTION) {
        return Stream.of(own.at("name").text());
      }
      return Stream.of(this == ALLOWED ? Json.text(own) : own.text());
    }
  }

  public static final List<String> CRITERIA =
      Stream.of(Parameter.values()).map(parameter -> parameter.member).toList();

  /** A line that has none of the {@code needles}, in lower case, cannot match. */
  private record Criterion(Parameter parameter, List<String> values, List<String> needles) {
    static Criterion of(Parameter parameter, List<String> values) {
      return new Criterion(
          parameter,
          values.stream().map(parameter.comparison::normalize).toList(),
          values.stream().map(value -> needle(parameter, value)).toList());
    }

    private static String needle(Parameter parameter, String value) {
      // The namespace and the name are stored apart. A bare "true" or "false" is in every line.
      String stored =
          parameter == Parameter.NAME ? value.substring(value.lastIndexOf('/') + 1) : value;
      String quoted = new String(Json.bytes(new StringValue(stored)), ISO_8859_1);
      String needle = Ascii.toLowerCase(quoted.substring(1, quoted.length() - 1));
      return parameter == Parameter.ALLOWED ? "\"allowed\":" + needle : needle;
    }

    boolean mayBeIn(String bytes) {
      for (String needle : needles) {
        if (bytes.contains(needle)) {
          return true;
        }
      }
      return false;
    }

    boolean holdsFor(Value subject) {
      Comparison comparison = parameter.comparison;
      return parameter
          .textsOf(subject)
          .map(comparison::normalize)
          .anyMatch(text -> values.stream().anyMatch(value -> holds(text, value, subject)));
    }

    /** Only a value with a slash is compared with the namespace too. */
    private boolean holds(String text, String value, Value subject) {
      boolean nameOnly = parameter == Parameter.NAME && !value.contains("/");
      return parameter.comparison.matches(
          nameOnly ? Ascii.toLowerCase(subject.at("name").text()) : text, value);
    }
  }

  private final List<Criterion> ofRecord = new ArrayList<>();
  private final List<Criterion> ofResult = new ArrayList<>();
  private final boolean readsResults;

  /** Keys that are not among {@link #CRITERIA} have no effect. */
  public RecordFilter(Map<String, List<String>> wanted) {
    for (Parameter parameter : Parameter.values()) {
      List<String> values = wanted.get(parameter.member);
      if (values != null) {
        (parameter.isOfResult() ? ofResult : ofRecord).add(Criterion.of(parameter, values));
      }
    }
    this.readsResults = !ofResult.isEmpty() || wanted.containsKey(Parameter.MESSAGE.member);
  }

  /** The line's head, if it matches. Most that do not are never parsed. */
  Optional<MapValue> match(RecordLine line) {
    String searched = Ascii.toLowerCase(readsResults ? line.throughResults() : line.heading());
    for (Criterion criterion : Iterables.concat(ofRecord, ofResult)) {
      if (!criterion.mayBeIn(searched)) {
        return Optional.empty();
      }
    }
    return line.head().filter(this::holdsFor);
  }

  /** One result must meet all the criteria for results, so that an effect is that policy's own. */
  private boolean holdsFor(MapValue head) {
    return ofRecord.stream().allMatch(each -> each.holdsFor(head))
        && (ofResult.isEmpty()
            || head.at("results").items().stream()
                .anyMatch(result -> ofResult.stream().allMatch(each -> each.holdsFor(result))));
  }
}
