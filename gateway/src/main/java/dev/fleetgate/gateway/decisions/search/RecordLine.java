package dev.fleetgate.gateway.decisions.search;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.gateway.decisions.store.Segment;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;

/**
 * A record that is not yet parsed.
 *
 * @param bytes one character for each byte, as the JDK searches such strings fastest
 */
record RecordLine(Segment segment, String recorded, String bytes) {
  private static final String PREFIX =
      "{\"version\":" + DecisionRecord.VERSION + ",\"recorded\":\"";
  private static final int TIMESTAMP_END =
      PREFIX.length() + DecisionRecord.TIME_FORMAT.format(Instant.EPOCH).length();

  /** How much of a line {@link #timestampOf} needs. */
  static final int STAMPED_BYTES = TIMESTAMP_END + 1;

  /** Null for a damaged line. Throws if it is of a later format. */
  static @Nullable RecordLine of(Segment segment, String bytes) throws IOException {
    String recorded = timestampOf(bytes);
    if (recorded.isEmpty()) {
      segment.parse(bytes.getBytes(ISO_8859_1));
      return null;
    }
    return new RecordLine(segment, recorded, bytes);
  }

  /** Empty if these bytes do not begin a record. */
  static String timestampOf(String bytes) {
    return bytes.startsWith(PREFIX) && bytes.startsWith("Z\"", TIMESTAMP_END - 1)
        ? bytes.substring(PREFIX.length(), TIMESTAMP_END)
        : "";
  }

  /** The members up to {@code allowed}. A quotation mark within a text is always escaped. */
  String heading() {
    return upTo(",\"time\":", 0);
  }

  /** At least the members up to {@code results}, and none of the facts or the request. */
  String throughResults() {
    return upTo(",\"redacted\":", bytes.indexOf("\"results\":["));
  }

  private String upTo(String member, int from) {
    int end = bytes.indexOf(member, from);
    return end < 0 ? bytes : bytes.substring(0, end);
  }

  /** The members up to {@code results}, so without the bulk of it. Empty if they are damaged. */
  Optional<MapValue> head() {
    MapValue.Builder head = MapValue.builder();
    try (JsonParser parser = Json.parser(new String(bytes.getBytes(ISO_8859_1), UTF_8))) {
      parser.nextToken();
      for (String name = parser.nextName(); name != null; name = parser.nextName()) {
        parser.nextToken();
        head.put(name, Json.read(parser));
        if (name.equals("results")) {
          return Optional.of(head.build());
        }
      }
      return Optional.empty();
    } catch (JacksonException damaged) {
      return Optional.empty();
    }
  }

  Optional<DecisionRecord> parse() throws IOException {
    return segment.parse(bytes.getBytes(ISO_8859_1));
  }
}
