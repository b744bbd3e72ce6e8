package dev.fleetgate.policies.dialect.kyverno.cel;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.model.kubernetes.Target;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Problems;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A policy's body as it is written, and as autogen rewrote it for controllers.
 *
 * @param generated empty if autogen is off
 */
record Variants<B>(B written, Map<CelAutogen, B> generated) {
  /**
   * Null after reporting an error.
   *
   * @param rewrite gives the spec for one kind of controller
   */
  static <B> @Nullable Variants<B> read(
      Field spec,
      List<String> controllers,
      BiFunction<Field, CelAutogen, Field> rewrite,
      Function<Field, B> reader) {
    B written = spec.readOrNull(reader);
    if (written == null) {
      return null;
    }
    Map<CelAutogen, B> generated = new TreeMap<>();
    // Its warnings have been given for the text as it is written.
    Problems problems = new Problems();
    for (String controller : controllers) {
      generated.computeIfAbsent(
          CelAutogen.of(controller),
          template -> {
            Field rewritten = rewrite.apply(spec.reportingTo(problems), template);
            return rewritten.value().equals(spec.value()) ? written : reader.apply(rewritten);
          });
    }
    if (problems.hasErrors()) {
      spec.error("autogen makes it invalid for controllers: " + problems.errors().get(0).message());
      return null;
    }
    return new Variants<>(written, generated);
  }

  boolean isGenerated(Target target) {
    return !generated.isEmpty() && !target.resource().resource().equals("pods");
  }

  /** For a request that the policy matches. */
  B of(Target target) {
    return isGenerated(target)
        ? requireNonNull(generated.get(CelAutogen.of(target.resource().resource())))
        : written;
  }

  Stream<B> all() {
    return Stream.concat(Stream.of(written), generated.values().stream());
  }

  <C> Variants<C> map(Function<B, C> change) {
    Map<CelAutogen, C> changed = new TreeMap<>();
    generated.forEach((template, body) -> changed.put(template, change.apply(body)));
    return new Variants<>(change.apply(written), changed);
  }
}
