package dev.fleetgate.policies.dialect.kyverno.image;

import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.spi.policy.MissingFact;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An item of {@code attestors}: so many of its entries must vouch for an image.
 *
 * @param count 0 for all
 */
record AttestorSet(int count, List<AttestorSet.Member> entries) {
  /** One signer, or a set within the set. */
  sealed interface Member {}

  record Single(AttestorTemplate template) implements Member {}

  record Nested(AttestorSet set) implements Member {}

  /** What is asked of each attestor. */
  @FunctionalInterface
  interface Question {
    /** Null if it vouches, and else why not. */
    @Nullable String objection(Attestor attestor, String path);
  }

  /** How a set has answered. */
  static final class Tally {
    private final List<String> objections = new ArrayList<>();
    private int verified;
    private int required;

    boolean isEnough() {
      return verified >= required;
    }

    String counts() {
      return "verifiedCount: " + verified + ", requiredCount: " + required;
    }

    String objections() {
      return objections.isEmpty() ? counts() : String.join("; ", objections);
    }

    private void ask(Supplier<@Nullable String> entry) {
      if (isEnough()) {
        return;
      }
      String objection = entry.get();
      if (objection == null) {
        verified++;
      } else {
        objections.add(objection);
      }
    }
  }

  /** Throws {@link VariableException}. {@code path} is the set's place, for messages. */
  Tally ask(Question question, String path, RuleVariables variables) {
    List<Supplier<@Nullable String>> all = new ArrayList<>(entries.size());
    for (Member entry : entries) {
      if (entry instanceof Single single) {
        expand(single.template, question, path, variables, all);
      } else if (entry instanceof Nested nested) {
        String within = placeOfNext(path, all) + ".attestor";
        all.add(
            () -> {
              Tally inner = nested.set.ask(question, within, variables);
              return inner.isEnough() ? null : inner.objections();
            });
      }
    }
    Tally tally = new Tally();
    tally.required = count == 0 ? all.size() : count;
    try {
      variables.evaluation().forEach(all, tally::ask);
    } catch (MissingFact missing) {
      // Once enough attestors have vouched, no answer of another can change the result.
      if (!tally.isEnough()) {
        throw missing;
      }
    }
    return tally;
  }

  private static void expand(
      AttestorTemplate template,
      Question question,
      String path,
      RuleVariables variables,
      List<Supplier<@Nullable String>> all) {
    try {
      for (Attestor attestor : template.expand(variables)) {
        String place = placeOfNext(path, all) + "." + template.kind();
        all.add(() -> question.objection(attestor, place));
      }
    } catch (ImageException unusable) {
      String place = placeOfNext(path, all) + "." + template.kind();
      all.add(() -> place + ": " + unusable.getMessage());
    }
  }

  private static String placeOfNext(String path, List<?> earlier) {
    return path + ".entries[" + earlier.size() + "]";
  }

  Stream<AttestorTemplate> templates() {
    return entries.stream()
        .flatMap(
            entry ->
                entry instanceof Single single
                    ? Stream.of(single.template)
                    : ((Nested) entry).set.templates());
  }
}
