package dev.fleetgate.gateway.support;

import dev.fleetgate.policies.model.source.Problems;
import java.util.stream.Collectors;

/** A command cannot do its job. The message is for the user, whole, and may have several lines. */
public final class CannotRunException extends Exception {
  private final String summary;

  public CannotRunException(String message) {
    super("fleetgate: " + message);
    summary = message;
  }

  public CannotRunException(String message, Throwable cause) {
    super("fleetgate: " + message, cause);
    summary = message;
  }

  public CannotRunException(Problems problems, String message) {
    super(
        problems.errors().stream().map(error -> error + "\n").collect(Collectors.joining())
            + "fleetgate: "
            + message);
    summary = message;
  }

  /** The last line, without the program's name, to go into another message. */
  public String summary() {
    return summary;
  }
}
