package dev.fleetgate.gateway.decisions.store;

import com.google.common.cache.CacheBuilder;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.config.DecisionSettings;
import dev.fleetgate.gateway.evaluation.EvaluatedRequest;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.redaction.SecretRedactor;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.support.budget.Steps;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Encodes decisions as records. For one thread. */
final class RecordEncoder {
  private static final int MAX_TEXT_LENGTH = 16 << 10;

  private static final long STEPS_TO_REDACT = 2_000_000;
  private static final int MAX_INLINE_BYTES = 16 << 10;
  private static final int MAX_FACT_BYTES = 8 << 20;
  private static final String INLINE = "inline";
  private static final String OMITTED = "omitted";

  /** Keeps a large fact once for all the records of a file. */
  @FunctionalInterface
  interface LargeFactStore {
    void keep(LargeFact fact) throws IOException;
  }

  private record Digest(String text, List<ListChunks.Chunk> chunks) {}

  /** By identity: a cache gives the same value until the cluster changes it. */
  private final Map<Value, Digest> digests =
      CacheBuilder.newBuilder().weakKeys().maximumSize(10_000).<Value, Digest>build().asMap();

  private final ListChunks lists = new ListChunks();

  private Instant last = Instant.EPOCH;

  /** The members that searches go by come first, and {@code recorded} only ever grows. */
  MapValue encode(PendingRecord entry, LargeFactStore store) throws IOException {
    AdmissionRequest request = entry.input().request();
    Decision decision = entry.decision();
    SecretRedactor redactor = redactorOf(entry);
    MapValue masked = redactor.request().raw();
    Instant now = Instant.now();
    last = now.isAfter(last) ? now : last.plusNanos(1000);
    MapValue.Builder record = heading(entry);
    boolean redacted =
        request.target().holdsSecret()
            || !masked.equals(request.raw())
            || !decision.results().stream().allMatch(redactor::mayShow);
    if (decision.verdict() != Decision.Verdict.ALLOWED) {
      record.put("code", decision.status().code()).put("message", truncate(redactor.message()));
    }
    List<PolicyResult> kept =
        decision.results().stream().limit(DecisionRecord.MAX_RESULTS).toList();
    record.put("results", ListValue.from(kept, result -> result(result, redactor)));
    Value patch = redactor.patch();
    if (!patch.isNull()) {
      record.put("patch", patch);
    }
    if (entry.input().seed().textIfUsed().isPresent()) {
      record.put("randomSeed", redactor.seed().text());
      redacted |= redactor.seed().isWithheld();
    }
    List<Value> facts = new ArrayList<>();
    for (EvaluatedRequest.Read read : entry.facts()) {
      if (redactor.mayShow(read.key())) {
        Fact fact = redactor.fact(read.key(), read.fact());
        redacted |= !fact.equals(read.fact());
        facts.add(fact(new EvaluatedRequest.Read(read.key(), fact, read.fetched()), store));
      } else {
        redacted = true;
      }
    }
    return record
        .put("redacted", redacted)
        .put("facts", ListValue.copyOf(facts))
        .put("request", masked)
        .build();
  }

  /** The request's own facts are for its event loop, so the redactor gets those of the entry. */
  private static SecretRedactor redactorOf(PendingRecord entry) {
    EvaluationInput asked = entry.input();
    Map<FactKey, Fact> known =
        entry.facts().stream()
            .collect(Collectors.toMap(EvaluatedRequest.Read::key, EvaluatedRequest.Read::fact));
    EvaluationInput input =
        new EvaluationInput(
            asked.phase(),
            asked.request(),
            (key, steps) -> known.get(key),
            asked.now(),
            asked.seed());
    return new SecretRedactor(
        entry.engine(), input, entry.decision(), Steps.atMost(STEPS_TO_REDACT));
  }

  private MapValue.Builder heading(PendingRecord entry) {
    AdmissionRequest request = entry.input().request();
    Engine engine = entry.engine();
    DecisionSettings settings = entry.compiled().config().decisions();
    String name =
        request.name().isEmpty()
            ? request.object().at("metadata").at("generateName").text()
            : request.name();
    return MapValue.builder()
        .put("version", DecisionRecord.VERSION)
        .put("recorded", DecisionRecord.TIME_FORMAT.format(last))
        .put("uid", request.uid())
        .put("cluster", engine.cluster())
        .put("route", EnumNames.of(entry.input().phase()))
        .put("operation", request.target().operation().name())
        .put("kind", request.target().type().kind())
        .putUnlessEmpty("subResource", request.target().subResource())
        .put("namespace", request.namespace())
        .put("name", truncate(name))
        .put("user", truncate(request.username()))
        .put("dryRun", request.dryRun())
        .put("verdict", EnumNames.of(entry.decision().verdict()))
        .put("allowed", entry.decision().allowed())
        .put("time", entry.input().now().toString())
        .put("labels", engine.labels())
        .put("failurePolicy", engine.ignoreUnavailable() ? "Ignore" : "Fail")
        .put("observe", engine.observe())
        .put("revision", entry.compiled().revision())
        .put("digest", entry.compiled().digest())
        .put("configDigest", entry.compiled().sources().configDigest())
        .put("policySets", entry.compiled().sources().describe(entry.policySets()))
        .put("recording", EnumNames.of(settings.record()))
        .put("sample", new DoubleValue(settings.sample()));
  }

  private static MapValue result(PolicyResult result, SecretRedactor redactor) {
    MapValue described =
        result.describe().with("message", new StringValue(truncate(redactor.message(result))));
    PolicyResult own =
        result instanceof PolicyResult.Exempted exempted ? exempted.original() : result;
    if (!(own instanceof PolicyResult.Objected objected)) {
      return described;
    }
    Location check = objected.finding().check();
    return described.with(
        "check", MapValue.builder().put("file", check.file()).put("line", check.line()).build());
  }

  private MapValue fact(EvaluatedRequest.Read read, LargeFactStore store) throws IOException {
    MapValue.Builder fact =
        MapValue.builder()
            .put("key", read.key().encode())
            .put("fact", read.key().describe())
            .put("from", read.fetched() ? "lookup" : "cache");
    if (read.fact() instanceof Fact.Unavailable unavailable) {
      return fact.put("state", "unavailable").put("cause", unavailable.cause()).build();
    }
    if (!(read.fact() instanceof Fact.Found found)) {
      return fact.put("state", "absent").build();
    }
    Value value = found.value();
    Digest digest = digests.computeIfAbsent(value, this::digest);
    fact.put("state", "found");
    if (digest.text.equals(INLINE)) {
      fact.put("value", value);
    } else if (!digest.text.equals(OMITTED)) {
      store.keep(new LargeFact(digest.text, value, digest.chunks));
      fact.put("digest", digest.text);
    }
    return fact.build();
  }

  private Digest digest(Value value) {
    if (!ListChunks.isLong(value)) {
      return new Digest(digestIfLarge(value), List.of());
    }
    List<ListChunks.Chunk> chunks = lists.of(value.items(), MAX_FACT_BYTES);
    if (chunks == null) {
      return new Digest(OMITTED, List.of());
    }
    Hasher all = Hashing.sha256().newHasher();
    chunks.forEach(chunk -> all.putUnencodedChars(chunk.digest()));
    return new Digest(all.hash().toString(), chunks);
  }

  private static String digestIfLarge(Value value) {
    // An inventory shares its parts in memory, and as one document may be larger than the heap.
    long bytes = 0;
    for (Value item : value.items()) {
      bytes += Json.bytes(item).length;
      if (bytes > MAX_FACT_BYTES) {
        return OMITTED;
      }
    }
    byte[] json = Json.bytes(value);
    if (json.length <= MAX_INLINE_BYTES) {
      return INLINE;
    }
    return json.length > MAX_FACT_BYTES ? OMITTED : Hashing.sha256().hashBytes(json).toString();
  }

  private static String truncate(String text) {
    return Texts.cut(text, MAX_TEXT_LENGTH);
  }
}
