package dev.fleetgate.policies.engine;

import dev.fleetgate.policies.engine.sensitive.SensitiveFields;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.policy.Finding;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One policy's result, other than a pass. */
public sealed interface PolicyResult {
  String WITHHELD = "(withheld: it may quote a Secret)";

  /** What a result does to the request, in the mode of its set. */
  enum Effect {
    DENY,
    WARN,
    MUTATE,
    AUDIT,
    SHADOW,
    EXEMPTED,
    UNDETERMINED
  }

  ScopedPolicy<?> source();

  Effect effect();

  String message();

  /** Whether the message is the gateway's own, or is written out in the policy. */
  default boolean hasFixedMessage() {
    return false;
  }

  default MapValue describe() {
    return MapValue.builder()
        .put("set", source().scope().set())
        .put("policy", source().policy().name())
        .put("effect", EnumNames.of(effect()))
        .put("message", message())
        .build();
  }

  /** With its message cut short, or withheld if it could quote Secret data. */
  default MapValue describeForLog(SensitiveFields sensitive, AdmissionRequest request) {
    boolean mayQuoteSecret =
        !hasFixedMessage() && sensitive.mayBeQuoted(source().policy(), request);
    return describe()
        .with("message", new StringValue(mayQuoteSecret ? WITHHELD : Texts.cut(message(), 1024)));
  }

  record Objected(ScopedPolicy<?> source, Finding finding) implements PolicyResult {
    @Override
    public Effect effect() {
      Mode mode = source.scope().mode();
      if (mode == Mode.SHADOW) {
        return Effect.SHADOW;
      }
      return switch (finding.action()) {
        case DENY -> mode == Mode.WARN ? Effect.WARN : Effect.DENY;
        case WARN -> Effect.WARN;
        case AUDIT -> Effect.AUDIT;
      };
    }

    @Override
    public String message() {
      return effect() == Effect.WARN ? finding.warning() : finding.message();
    }

    @Override
    public boolean hasFixedMessage() {
      return finding.violation().fixed();
    }
  }

  /** A finding or a change that an exemption kept from taking effect. */
  record Exempted(PolicyResult original, ScopedPolicy.ScopedExemption by) implements PolicyResult {
    @Override
    public ScopedPolicy<?> source() {
      return original.source();
    }

    @Override
    public Effect effect() {
      return Effect.EXEMPTED;
    }

    @Override
    public String message() {
      return original instanceof Objected objected
          ? objected.finding().violation().text()
          : original.message();
    }

    @Override
    public boolean hasFixedMessage() {
      return original.hasFixedMessage();
    }

    @Override
    public MapValue describe() {
      Exemption exemption = by.exemption();
      return PolicyResult.super
          .describe()
          .with(
              "exemption",
              MapValue.builder()
                  .put("set", by.scope().set())
                  .put("name", exemption.name())
                  .put("reason", exemption.reason())
                  .putUnlessEmpty("owner", exemption.owner())
                  .putUnlessEmpty("expires", Objects.toString(exemption.expires(), ""))
                  .build());
    }
  }

  /** A mutator changed the object at these paths, or would have in enforce mode. */
  record Changed(ScopedPolicy<?> source, String paths) implements PolicyResult {
    /** How many of them the text names. */
    public static final int PATHS_NAMED = 5;

    @Override
    public Effect effect() {
      return switch (source.scope().mode()) {
        case ENFORCE -> Effect.MUTATE;
        case WARN -> Effect.WARN;
        case SHADOW -> Effect.SHADOW;
      };
    }

    @Override
    public String message() {
      return effect() == Effect.MUTATE
          ? "changes " + paths
          : "policy \"" + source.policy().name() + "\" would change " + paths;
    }
  }

  /**
   * Neither a pass nor a violation.
   *
   * @param message what could not be had
   * @param fault null unless the cause is a fault in Fleetgate
   */
  record Undetermined(ScopedPolicy<?> source, String message, @Nullable Throwable fault)
      implements PolicyResult {
    @Override
    public Effect effect() {
      return Effect.UNDETERMINED;
    }

    @Override
    public boolean hasFixedMessage() {
      return true;
    }
  }
}
