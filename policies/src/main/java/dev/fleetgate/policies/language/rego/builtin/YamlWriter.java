package dev.fleetgate.policies.language.rego.builtin;

import dev.fleetgate.policies.language.rego.value.Members;
import dev.fleetgate.policies.language.rego.value.NestedLoops;
import dev.fleetgate.policies.language.rego.value.Numbers;
import dev.fleetgate.policies.language.rego.value.Printer;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.RegoType;
import dev.fleetgate.policies.model.source.YamlEmitter;
import dev.fleetgate.policies.model.source.YamlReader;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoText;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** {@code yaml.marshal}, in the block layout and the natural order of keys of Go's YAML library. */
final class YamlWriter {
  private static final int INDENT = YamlEmitter.INDENT;

  private final NestedLoops loops = new NestedLoops();
  private final RegoMeter meter;
  private final MeteredOutput out;
  private final YamlEmitter text;

  private YamlWriter(RegoMeter meter) {
    this.meter = meter;
    this.out = new MeteredOutput(meter);
    this.text = new YamlEmitter(out::add);
  }

  static void define(BuiltinTable table) {
    table.add(
        "yaml.marshal",
        (value, meter) -> {
          YamlWriter writer = new YamlWriter(meter);
          writer.write(value, -INDENT, false, 0);
          writer.loops.run();
          writer.text.finish();
          return writer.out.toValue();
        });
  }

  /**
   * @param outer the indentation of the collection that holds the value
   * @param afterKey whether the value follows its key on the same line
   */
  private void write(Value value, int outer, boolean afterKey, int depth) {
    meter.descend(depth);
    RegoType kind = RegoType.of(value);
    Members members =
        kind == RegoType.OBJECT
            ? JsonWriter.withStringKeys(value, meter, depth)
            : Members.of(value, meter);
    if (members.size() > 0 && kind == RegoType.OBJECT) {
      mapping(members, outer + INDENT, afterKey, depth);
    } else if (members.size() > 0) {
      int indent = afterKey ? outer : outer + INDENT;
      loops.push(
          members.size(),
          i -> {
            text.startEntry(indent, afterKey || i > 0);
            text.word("-");
            write(members.valueAt(i), indent, false, depth + 1);
          },
          () -> {});
    } else {
      switch (kind) {
        case NULL, BOOLEAN -> text.word(Printer.source(value, meter));
        case NUMBER -> text.word(number(value));
        case STRING -> text.string(paidFor(value.text()), Math.max(outer, 0) + INDENT, false);
        case ARRAY, SET -> text.word("[]");
        case OBJECT -> text.word("{}");
      }
    }
  }

  private void mapping(Members members, int indent, boolean afterKey, int depth) {
    Map<String, Value> sorted = new TreeMap<>(this::compareKeys);
    for (int i = 0; i < members.size(); i++) {
      sorted.put(members.keyAt(i).text(), members.valueAt(i));
    }
    List<Map.Entry<String, Value>> entries = List.copyOf(sorted.entrySet());
    loops.push(
        entries.size(), i -> entry(entries.get(i), indent, afterKey || i > 0, depth), () -> {});
  }

  private void entry(Map.Entry<String, Value> member, int indent, boolean newLine, int depth) {
    boolean simple = text.key(paidFor(member.getKey()), indent, newLine);
    write(member.getValue(), indent, simple, depth + 1);
  }

  private String number(Value number) {
    String spelling = JsonWriter.number(number, meter);
    IntValue whole = Numbers.asInteger(number);
    if (whole != null) {
      return Long.toString(whole.value());
    }
    meter.work(50L + spelling.length());
    double real = Double.parseDouble(spelling);
    return Double.isInfinite(real) || YamlReader.isUnsigned(spelling)
        ? spelling
        : GoText.number(real);
  }

  private String paidFor(String string) {
    meter.work(20 + 4L * string.length());
    return string;
  }

  private int compareKeys(String left, String right) {
    meter.work(1 + (left.length() + (long) right.length()) / 4);
    return YamlEmitter.compareKeys(left, right);
  }
}
