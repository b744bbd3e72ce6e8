package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.Numbers;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.golang.GoBytes;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamConstraintsException;

/** {@code json.unmarshal} and {@code json.is_valid}. Numbers keep their spelling. */
final class JsonReader {
  private static final int MEMBER_BYTES = 48;

  private JsonReader() {}

  static void define(BuiltinTable table) {
    table.add("json.unmarshal", (text, meter) -> parse(Operands.string(text), meter));
    table.addTest("json.is_valid", (text, meter) -> parse(Operands.string(text), meter));
  }

  static Value parse(String text, RegoMeter meter) {
    meter.work(30 + text.length() / 4);
    try (JsonParser parser = Json.parser(text)) {
      Value value = read(Undefined.ifNull(parser.nextToken()), parser, meter);
      Undefined.unless(parser.nextToken() == null);
      return value;
    } catch (StreamConstraintsException beyondLimits) {
      throw new BudgetExceeded("JSON text is too deep, or has too long a number");
    } catch (JacksonException malformed) {
      throw Undefined.after(meter);
    }
  }

  private static Value read(JsonToken token, JsonParser parser, RegoMeter meter) {
    meter.allocate(8);
    return switch (token) {
      case START_OBJECT -> object(parser, meter);
      case START_ARRAY -> array(parser, meter);
      case VALUE_STRING -> Results.text(GoBytes.wellFormed(parser.getString()), meter);
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Numbers.parse(parser.getString(), meter);
      default -> Json.read(parser);
    };
  }

  private static Value object(JsonParser parser, RegoMeter meter) {
    meter.allocateItems(4);
    MapValue.Builder members = MapValue.builder();
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      meter.allocate(MEMBER_BYTES + (long) name.length());
      members.put(GoBytes.wellFormed(name), read(parser.nextToken(), parser, meter));
    }
    return members.build();
  }

  private static Value array(JsonParser parser, RegoMeter meter) {
    List<Value> items = new ArrayList<>();
    for (JsonToken token = parser.nextToken();
        token != JsonToken.END_ARRAY;
        token = parser.nextToken()) {
      items.add(read(token, parser, meter));
    }
    return Results.array(items, meter);
  }
}
