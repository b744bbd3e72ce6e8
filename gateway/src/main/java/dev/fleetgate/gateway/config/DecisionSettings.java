package dev.fleetgate.gateway.config;

import com.google.common.base.CaseFormat;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import java.time.Duration;

/**
 * The {@code decisions} section.
 *
 * @param sample the share of plainly allowed requests that {@code ALL} records
 * @param consoleUrl without a trailing slash; empty if denials do not link to their records
 */
public record DecisionSettings(
    Level record,
    double sample,
    long maxBytes,
    Duration maxAge,
    boolean stdout,
    String consoleUrl) {
  public enum Level {
    NONE,
    /**
     * Every request that a policy or the gateway objected to, even with a warning or an exemption.
     */
    DENIED,
    ALL
  }

  static DecisionSettings read(Field root) {
    Field decisions =
        root.get("decisions").keys("record", "sample", "maxMiB", "maxAge", "stdout", "consoleUrl");
    Level level = decisions.get("record").choice(CaseFormat.LOWER_HYPHEN, Level.DENIED);
    Duration maxAge = Durations.read(decisions.get("maxAge"), Duration.ofDays(7));
    if (maxAge.toSeconds() < 1) {
      decisions.get("maxAge").error("must be 1s or more");
    }
    return new DecisionSettings(
        level,
        sample(decisions.get("sample"), level),
        (long) decisions.get("maxMiB").integer(1, 1 << 20, 256) << 20,
        maxAge,
        decisions.get("stdout").flag(),
        consoleUrl(decisions.get("consoleUrl"), level, root));
  }

  /** Refuses a configuration in which the links would lead to no record. */
  private static String consoleUrl(Field field, Level level, Field root) {
    String url = WebLinks.read(field).replaceFirst("/*(#/?)?$", "");
    if (url.isEmpty()) {
      return url;
    }
    if (url.contains("?") || url.contains("#")) {
      field.error("must have no query or fragment");
    } else if (level == Level.NONE) {
      field.error("has no use with record: none, since there is no decision to link to");
    } else if (root.has("replicas") && root.get("replicas").get("peers").list().isEmpty()) {
      field.error("needs replicas.peers, so that each replica finds the decisions of the others");
    }
    return url;
  }

  private static double sample(Field field, Level level) {
    if (!field.present()) {
      return 1;
    }
    double share = field.value() instanceof DoubleValue number ? number.value() : 0;
    share = field.value().equals(new IntValue(1)) ? 1 : share;
    if (level != Level.ALL && share != 1) {
      field.error("has an effect only with record: all");
    } else if (!(share > 0 && share <= 1)) {
      field.error("must be a number above 0 and at most 1, such as 0.1");
    }
    return share;
  }
}
