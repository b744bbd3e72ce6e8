package dev.fleetgate.policies.engine.redaction;

import com.google.common.base.Suppliers;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.EvaluationInput;
import dev.fleetgate.policies.engine.EvaluationTrace;
import dev.fleetgate.policies.engine.PolicyIndex;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.PolicyTrace;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.engine.sensitive.SensitiveFields;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.model.value.WithheldException;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.fact.RandomSeed;
import dev.fleetgate.policies.spi.policy.Evidence;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What may be stored or shown of one decision. Objects get placeholders for their {@link
 * SensitiveFields}. A text that could quote those is shown only if the policies give it again from
 * the placeholders: whatever they derive from the data, it then cannot be in the text.
 *
 * <p>That second evaluation takes place at most once, and only when needed. It is not for an event
 * loop, where {@link PolicyResult#describeForLog} withholds every such text.
 */
public final class SecretRedactor {
  /** In the place of a patch. */
  public static final Value WITHHELD_PATCH = new StringValue("withheld");

  private record Message(String set, String policy, String text) {
    static Message of(PolicyResult result) {
      ScopedPolicy<?> source = result.source();
      return new Message(source.scope().set(), source.policy().name(), result.message());
    }
  }

  private final Engine engine;
  private final EvaluationInput input;
  private final Decision decision;
  private final SensitiveFields sensitive;
  private final Supplier<EvaluationTrace> masked;
  private final Supplier<Set<Message>> repeated;

  /** The second evaluation has these steps, and only the facts that the input has at hand. */
  public SecretRedactor(Engine engine, EvaluationInput input, Decision decision, Steps steps) {
    this.engine = engine;
    this.input = input;
    this.decision = decision;
    this.sensitive = engine.policies().sensitiveFields();
    this.masked = Suppliers.memoize(() -> evaluateMasked(steps));
    this.repeated =
        Suppliers.memoize(
            () ->
                masked.get().decision().results().stream()
                    .map(Message::of)
                    .collect(Collectors.toSet()));
  }

  /** Policies that read Secrets are left out, since one in their own set cannot be masked. */
  private EvaluationTrace evaluateMasked(Steps steps) {
    PolicyIndex blind =
        engine.policies().only(scoped -> !scoped.policy().requirements().seesSecrets());
    Engine others =
        new Engine(
            engine.cluster(), engine.labels(), blind, engine.ignoreUnavailable(), engine.observe());
    Facts facts =
        (key, meter) -> {
          Fact fact = input.facts().get(key, meter);
          return fact == null ? null : fact(key, fact);
        };
    return EvaluationTrace.of(
        others, new EvaluationInput(input.phase(), request(), facts, input.now(), seed()), steps);
  }

  /** Random text that a policy writes into Secret data is Secret data, and so is its seed. */
  public RandomSeed seed() {
    return sensitive.mayBeIn(input.request()) ? RandomSeed.WITHHELD : input.seed();
  }

  /** With placeholders; the input's own if it can hold no Secret data. */
  public AdmissionRequest request() {
    return sensitive.mask(input.request());
  }

  /** With placeholders; with the same value if it can hold no Secret data. */
  public Fact fact(FactKey key, Fact fact) {
    if (key.sensitivity().inValue()) {
      return new Fact.Unavailable("it is withheld");
    }
    return fact instanceof Fact.Found found
        ? new Fact.Found(sensitive.mask(key, found.value()))
        : fact;
  }

  /** Whether the fact may be recorded at all. */
  public boolean mayShow(FactKey key) {
    if (key.sensitivity().inValue()) {
      return false;
    }
    return !key.sensitivity().inKey()
        || engine.policies().all().stream().noneMatch(this::mayQuote)
        || masked.get().policyTraces().stream().anyMatch(trace -> trace.facts().containsKey(key));
  }

  public boolean mayShow(PolicyResult result) {
    return result.hasFixedMessage()
        || !mayQuote(result.source())
        || (!result.source().policy().requirements().seesSecrets()
            && repeated.get().contains(Message.of(result)));
  }

  /** Whether anything that the policy reads could be Secret data. */
  public boolean mayQuote(ScopedPolicy<?> source) {
    return sensitive.mayBeQuoted(source.policy(), input.request());
  }

  public String message(PolicyResult result) {
    return mayShow(result) ? result.message() : PolicyResult.WITHHELD;
  }

  /** As a line among those of other policies. */
  public String line(PolicyResult result) {
    return mayShow(result)
        ? result.message()
        : result.source().policy().name() + ": " + PolicyResult.WITHHELD;
  }

  /** The decision's message, redacted. */
  public String message() {
    List<PolicyResult> denials = results(PolicyResult.Effect.DENY);
    if (denials.stream().allMatch(this::mayShow)) {
      return decision.message();
    }
    // Unless a policy decided the verdict, the first line is the gateway's.
    Stream<String> cause =
        decision.message().lines().limit(decision.verdict() == Decision.Verdict.DENIED ? 0 : 1);
    return Stream.concat(cause, denials.stream().map(this::line)).collect(Collectors.joining("\n"));
  }

  public List<String> warnings() {
    if (results(PolicyResult.Effect.WARN).stream().allMatch(this::mayShow)) {
      return decision.warnings();
    }
    Set<String> again = new HashSet<>(masked.get().decision().warnings());
    results(PolicyResult.Effect.WARN).stream()
        .filter(PolicyResult::hasFixedMessage)
        .forEach(result -> again.add(result.message()));
    return decision.warnings().stream()
        .map(warning -> again.contains(warning) ? warning : PolicyResult.WITHHELD)
        .toList();
  }

  private List<PolicyResult> results(PolicyResult.Effect effect) {
    return decision.results().stream().filter(result -> result.effect() == effect).toList();
  }

  /** The JSON patch, {@link #WITHHELD_PATCH}, or JSON null if there is none. */
  public Value patch() {
    Decision.Change change = decision.change();
    if (change == null) {
      return NullValue.NULL;
    }
    if (results(PolicyResult.Effect.MUTATE).stream().noneMatch(each -> mayQuote(each.source()))) {
      return change.patch();
    }
    Decision.Change again = masked.get().decision().change();
    try {
      return again != null && again.patch().equals(change.patch()) ? again.patch() : WITHHELD_PATCH;
    } catch (WithheldException unreadable) {
      return WITHHELD_PATCH;
    }
  }

  /** Why a policy did not match or run, which can quote labels. Null if it did. */
  public @Nullable String why(PolicyTrace trace) {
    boolean quotes =
        trace.why() != null
            && trace.stage() == PolicyTrace.Stage.NOT_MATCHED
            && trace.source().policy().mayApplyTo(input.request().target())
            && sensitive.mayBeIn(input.request());
    return !quotes || repeats(trace, PolicyTrace::why) ? trace.why() : PolicyResult.WITHHELD;
  }

  /** The paths that a mutator changed, in which a key can be made of a value. */
  public Set<String> paths(PolicyTrace trace) {
    boolean safe =
        trace.paths().isEmpty() || !mayQuote(trace.source()) || repeats(trace, PolicyTrace::paths);
    return safe ? trace.paths() : Set.of();
  }

  private boolean repeats(PolicyTrace trace, Function<PolicyTrace, @Nullable Object> text) {
    return again(trace.source())
        .anyMatch(again -> Objects.equals(text.apply(again), text.apply(trace)));
  }

  /**
   * What the policy read when it ran on the placeholders. Even which fields it reads can depend on
   * Secret data, so only this may be shown. Empty for a policy that reads Secrets itself.
   */
  public Optional<Evidence> maskedEvidence(ScopedPolicy<?> source) {
    return again(source).map(PolicyTrace::evidence).findFirst();
  }

  private Stream<PolicyTrace> again(ScopedPolicy<?> source) {
    return masked.get().policyTraces().stream()
        .filter(again -> again.source().scope().set().equals(source.scope().set()))
        .filter(again -> again.source().policy().name().equals(source.policy().name()));
  }
}
