package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.DecimalValue;
import dev.fleetgate.policies.language.rego.value.KeyedObject;
import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.language.rego.value.NestedLoops;
import dev.fleetgate.policies.language.rego.value.Numbers;
import dev.fleetgate.policies.language.rego.value.ObjectBuilder;
import dev.fleetgate.policies.language.rego.value.Printer;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.RegoType;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoBytes;
import dev.fleetgate.policies.support.golang.GoText;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code json.marshal}, with the escapes and the order of keys that Go's encoder has. */
final class JsonWriter {
  private static final Set<String> OPTIONS = Set.of("pretty", "prefix", "indent");

  private final NestedLoops loops = new NestedLoops();
  private final RegoMeter meter;
  private final MeteredOutput out;
  private final @Nullable Layout layout;

  private record Layout(String prefix, String indent) {}

  private JsonWriter(@Nullable Layout layout, RegoMeter meter) {
    this.meter = meter;
    this.out = new MeteredOutput(meter).add(layout == null ? "" : layout.prefix());
    this.layout = layout;
  }

  static void define(BuiltinTable table) {
    table.add("json.marshal", (value, meter) -> marshal(value, null, meter, 0));
    table.add(
        "json.marshal_with_options",
        (value, options, meter) -> marshal(value, layout(options), meter, 0));
  }

  /** The members, with each key that is not a string replaced by its JSON text. */
  static Members withStringKeys(Value object, RegoMeter meter, int depth) {
    if (!(object instanceof KeyedObject keyed)) {
      return Members.of(object, meter);
    }
    ObjectBuilder renamed = new ObjectBuilder(meter);
    for (int i = 0; i < keyed.size(); i++) {
      Value key = keyed.keyAt(i);
      renamed.put(
          key instanceof StringValue ? key : marshal(key, null, meter, depth + 1),
          keyed.valueAt(i));
    }
    return Members.of(renamed.build(), meter);
  }

  private static @Nullable Layout layout(Value options) {
    if (!(options instanceof MapValue map)) {
      throw new Undefined();
    }
    map.forEach(
        (name, value) ->
            Undefined.unless(
                OPTIONS.contains(name)
                    && RegoType.of(value)
                        == (name.equals("pretty") ? RegoType.BOOLEAN : RegoType.STRING)));
    return map.size() == 0 || map.at("pretty") == BoolValue.FALSE
        ? null
        : new Layout(
            map.at("prefix").text(), map.get("indent") == null ? "\t" : map.at("indent").text());
  }

  private static Value marshal(Value value, @Nullable Layout layout, RegoMeter meter, int depth) {
    JsonWriter writer = new JsonWriter(layout, meter);
    writer.write(value, depth);
    writer.loops.run();
    return writer.out.toValue();
  }

  private void write(Value value, int depth) {
    meter.descend(depth);
    switch (RegoType.of(value)) {
      case NULL, BOOLEAN -> out.add(Printer.source(value, meter));
      case NUMBER -> out.add(number(value, meter));
      case STRING -> string(value.text());
      case ARRAY, SET -> members(Members.of(value, meter), false, depth);
      case OBJECT -> members(withStringKeys(value, meter, depth), true, depth);
    }
  }

  /** {@code to_number} keeps spellings, such as {@code +1}, that JSON does not have. */
  static String number(Value number, RegoMeter meter) {
    String spelling = Numbers.spelling(number);
    if (number instanceof DecimalValue) {
      JsonReader.parse(spelling, meter);
    }
    return spelling;
  }

  private void members(Members members, boolean keyed, int depth) {
    out.add(keyed ? '{' : '[');
    loops.push(
        members.size(),
        i -> {
          out.add(i == 0 ? "" : ",");
          newLine(depth + 1);
          if (keyed) {
            string(members.keyAt(i).text());
            out.add(layout == null ? ":" : ": ");
          }
          write(members.valueAt(i), depth + 1);
        },
        () -> {
          if (members.size() > 0) {
            newLine(depth);
          }
          out.add(keyed ? '}' : ']');
        });
  }

  private void newLine(int depth) {
    if (layout != null) {
      out.add('\n').add(layout.prefix()).repeat(layout.indent(), depth);
    }
  }

  private void string(String text) {
    meter.work(text.length());
    out.add('"');
    int copied = 0;
    for (int at = 0; at < text.length(); ) {
      int point = text.codePointAt(at);
      String escape = GoBytes.isStray(point) ? "\\ufffd" : GoText.jsonEscape(point);
      if (escape != null) {
        out.add(text, copied, at).add(escape);
        copied = at + 1;
      }
      at += Character.charCount(point);
    }
    out.add(text, copied, text.length()).add('"');
  }
}
