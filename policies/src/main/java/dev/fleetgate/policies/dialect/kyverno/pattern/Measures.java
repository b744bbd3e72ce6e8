package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.model.kubernetes.Quantities;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.GoDuration;
import java.math.BigDecimal;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Reads a text as a duration or a quantity, and pays for that. Most texts are neither. */
public final class Measures {
  private Measures() {}

  /** In nanoseconds. */
  public static OptionalLong duration(String text, Steps steps) {
    char last = text.isEmpty() ? ' ' : text.charAt(text.length() - 1);
    if ("smh0".indexOf(last) < 0 || "0123456789+-.".indexOf(text.charAt(0)) < 0) {
      return OptionalLong.empty();
    }
    steps.take(4L * text.length());
    return GoDuration.parse(text);
  }

  public static @Nullable BigDecimal quantity(String text, Steps steps) {
    // Kubernetes reads a unit alone, such as Mi, as zero.
    boolean possible = !text.isEmpty() && "0123456789+-.eEinumkKMGTP".indexOf(text.charAt(0)) >= 0;
    return possible ? Quantities.parse(text, steps::take) : null;
  }
}
