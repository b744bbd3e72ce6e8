package dev.fleetgate.gateway.decisions.store;

import static dev.fleetgate.policies.spi.fact.FactKey.Selected.FIELDS;

import dev.fleetgate.gateway.policyset.ClusterLinker;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.Phase;
import dev.fleetgate.policies.engine.redaction.SecretRedactor;
import dev.fleetgate.policies.engine.sensitive.Placeholders;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.FieldProjection;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.fact.RandomSeed;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One stored decision. {@code docs/decisions.md} has the format. */
public final class DecisionRecord {
  public static final long VERSION = 1;
  public static final int MAX_RESULTS = 500;

  /** The effects of results. A policy's outcome is the first of these that it had. */
  public static final List<String> GRAVEST_FIRST =
      List.of("deny", "undetermined", "mutate", "warn", "audit", "shadow", "exempted");

  /** It has a fixed width, so that times sort as text. */
  public static final DateTimeFormatter TIME_FORMAT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  /** The fields by which a person recognizes a request. */
  public record Heading(
      String uid,
      String cluster,
      String operation,
      String kind,
      String namespace,
      String name,
      String user) {
    @Override
    public String toString() {
      String object = namespace.isEmpty() ? name : namespace + "/" + name;
      return cluster + ": " + operation + " " + kind + " " + object + " by " + user;
    }
  }

  private final MapValue json;
  private final Function<String, @Nullable Value> largeFacts;

  DecisionRecord(MapValue json, Function<String, @Nullable Value> largeFacts) {
    this.json = json;
    this.largeFacts = largeFacts;
  }

  /** The stored form, which holds no Secret's value. */
  public MapValue json() {
    return json;
  }

  /** With the values of large facts in their place, as far as they fit into {@code maxBytes}. */
  public MapValue withLargeFacts(long maxBytes) {
    List<Value> facts = new ArrayList<>();
    long left = maxBytes;
    for (Value fact : json.at("facts").items()) {
      String digest = fact.at("digest").text();
      Value value = digest.isEmpty() || left <= 0 ? null : largeFacts.apply(digest);
      left -= value == null ? 0 : Json.bytes(value).length;
      facts.add(
          value != null && left >= 0 && fact instanceof MapValue map
              ? map.with("value", value)
              : fact);
    }
    return json.with("facts", ListValue.copyOf(facts));
  }

  public String text(String member) {
    return json.at(member).text();
  }

  public boolean is(String member) {
    return json.at(member) == BoolValue.TRUE;
  }

  public Heading heading() {
    return new Heading(
        text("uid"),
        text("cluster"),
        text("operation"),
        text("kind"),
        text("namespace"),
        text("name"),
        text("user"));
  }

  public boolean patchWithheld() {
    return json.at("patch").equals(SecretRedactor.WITHHELD_PATCH);
  }

  /** The engine that this cluster would have had then, with these policies. */
  public Optional<Engine> engine(ClusterLinker linker, Problems problems) {
    String cluster = text("cluster");
    boolean ignores = text("failurePolicy").equals("Ignore");
    return linker
        .policiesOf(cluster, json.at("labels"), problems)
        .map(policies -> new Engine(cluster, json.at("labels"), policies, ignores, is("observe")));
  }

  /**
   * The request at its own time. What was withheld cannot be read, and a policy that tries is
   * undetermined.
   *
   * @param others asked for the facts that were not recorded
   */
  public EvaluationInput toInput(Facts others) throws InvalidReviewException {
    AdmissionRequest recorded = requestOf(json.at("request"));
    AdmissionRequest request =
        recorded.mapObjects(object -> (MapValue) readBack(object, recorded.target().holdsSecret()));
    Map<Value, Value> stored = new LinkedHashMap<>();
    json.at("facts").items().forEach(fact -> stored.put(fact.at("key"), fact));
    Map<FactKey, Fact> known = new HashMap<>();
    Facts facts =
        (key, steps) ->
            known.computeIfAbsent(
                key,
                unused -> {
                  Value fact = stored.get(key.encode());
                  Fact decoded = fact == null ? partOfList(key, stored) : decode(key, fact);
                  return decoded != null ? decoded : others.get(key, steps);
                });
    try {
      return new EvaluationInput(
          text("route").equals(EnumNames.of(Phase.MUTATE)) ? Phase.MUTATE : Phase.VALIDATE,
          request,
          facts,
          Instant.parse(text("time")),
          RandomSeed.of(text("randomSeed")));
    } catch (DateTimeParseException error) {
      throw new InvalidReviewException("the record has no time");
    }
  }

  /**
   * A recorded list also answers for fewer fields, and one of all namespaces for each of them. It
   * never answers for a field that it may lack.
   */
  private @Nullable Fact partOfList(FactKey key, Map<Value, Value> stored) {
    if (!(key instanceof FactKey.Selected part)) {
      return null;
    }
    Fact decoded =
        Stream.of(part.namespace(), "")
            .map(
                namespace -> new FactKey.Selected(part.type(), namespace, part.selector()).encode())
            .flatMap(
                list -> stored.values().stream().filter(fact -> answers(fact, list, part.fields())))
            .findFirst()
            .map(fact -> decode(key, fact))
            .orElse(null);
    if (!(decoded instanceof Fact.Found found) || part.namespace().isEmpty()) {
      return decoded;
    }
    List<Value> objects =
        found.value().items().stream()
            .filter(object -> StoredObjects.namespace(object).equals(part.namespace()))
            .toList();
    return objects.isEmpty() ? Fact.ABSENT : new Fact.Found(ListValue.copyOf(objects));
  }

  /** {@code list} is the key of a list of whole objects. An empty list lacks no field. */
  private static boolean answers(Value fact, MapValue list, FieldProjection needed) {
    if (!(fact.at("key") instanceof MapValue key) || !key.without(FIELDS).equals(list)) {
      return false;
    }
    return key.get(FIELDS) == null
        || fact.at("state").text().equals("absent")
        || FieldProjection.decode(key.at(FIELDS)).includes(needed);
  }

  private static AdmissionRequest requestOf(Value raw) throws InvalidReviewException {
    return AdmissionReview.of(
            MapValue.builder()
                .put("apiVersion", AdmissionReview.V1)
                .put("kind", AdmissionReview.KIND)
                .put("request", raw)
                .build())
        .request();
  }

  private @Nullable Fact decode(FactKey key, Value fact) {
    String state = fact.at("state").text();
    if (!state.equals("found")) {
      return state.equals("absent") ? Fact.ABSENT : new Fact.Unavailable(fact.at("cause").text());
    }
    Value value =
        fact.at("value").isNull() ? largeFacts.apply(fact.at("digest").text()) : fact.at("value");
    if (value == null) {
      return null;
    }
    return new Fact.Found(
        readBack(value, ObjectType.SECRET.equals(key.sensitivity().objectType())));
  }

  private Value readBack(Value stored, boolean secrets) {
    return secrets || is("redacted") ? Placeholders.unreadable(stored, secrets) : stored;
  }
}
