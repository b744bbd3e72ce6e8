package dev.fleetgate.policies.language.cel;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call of a function, with what is known of its arguments before there is a request.
 *
 * @param arguments a method's receiver is the first
 */
public record CallSite(String function, List<Argument> arguments) {
  /**
   * An argument, with the policy's variables replaced by their expressions.
   *
   * @param text null unless it is a string literal
   * @param call null unless it is the result of one of the functions that were asked for
   */
  public record Argument(@Nullable String text, @Nullable CallSite call) {
    static final Argument UNKNOWN = new Argument(null, null);
  }

  /** Null if there is no such argument, or if it is not a string literal. */
  public @Nullable String text(int position) {
    return position < arguments.size() ? arguments.get(position).text() : null;
  }
}
