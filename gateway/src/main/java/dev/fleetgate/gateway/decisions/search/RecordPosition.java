package dev.fleetgate.gateway.decisions.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.policies.model.value.Value;
import java.util.regex.Pattern;

/**
 * A record's place in the one order that all files and replicas share: its timestamp, and then a
 * digest of its uid. A bare timestamp sorts just below all the records that have it.
 */
public final class RecordPosition {
  /** Above every record. */
  public static final String TOP = "~";

  private static final Pattern FORM =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{6}Z([0-9a-f]{16})?");

  private RecordPosition() {}

  static String of(Value summary) {
    return summary.at("recorded").text()
        + Hashing.farmHashFingerprint64().hashString(summary.at("uid").text(), UTF_8);
  }

  /** The position just above all the records that have this timestamp. */
  public static String above(String timestamp) {
    return timestamp + TOP;
  }

  public static boolean isValid(String text) {
    return FORM.matcher(text).matches();
  }
}
