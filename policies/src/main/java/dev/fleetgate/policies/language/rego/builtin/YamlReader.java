package dev.fleetgate.policies.language.rego.builtin;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.language.rego.value.Numbers;
import dev.fleetgate.policies.language.rego.value.ObjectBuilder;
import dev.fleetgate.policies.language.rego.value.Printer;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.RegoType;
import dev.fleetgate.policies.model.source.YamlScalars;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.GoBytes;
import dev.fleetgate.policies.support.golang.GoText;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import tools.jackson.core.io.NumberOutput;

/**
 * {@code yaml.unmarshal} and {@code yaml.is_valid}: the first document, as the JSON that kubectl
 * would make of it. An alias shares its anchor's value, so nothing expands.
 */
final class YamlReader {
  private static final Map<String, RegoType> TAGGED =
      Map.of(
          Tag.INT.getValue(),
          RegoType.NUMBER,
          Tag.FLOAT.getValue(),
          RegoType.NUMBER,
          Tag.BOOL.getValue(),
          RegoType.BOOLEAN,
          Tag.NULL.getValue(),
          RegoType.NULL);
  private static final int STEPS_PER_NODE = 60;

  private final Parser parser;
  private final RegoMeter meter;
  private final Map<String, Value> anchors = new HashMap<>();

  private YamlReader(String text, RegoMeter meter) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    this.parser = new ParserImpl(new StreamReader(text), options);
    this.meter = meter;
  }

  static void define(BuiltinTable table) {
    table.add("yaml.unmarshal", YamlReader::parse);
    table.addTest("yaml.is_valid", YamlReader::parse);
  }

  private static Value parse(Value source, RegoMeter meter) {
    String text = Operands.parsed(source, meter);
    // SnakeYAML copies a long token again for each block of it that it reads.
    meter.work(100 + (long) text.length() * text.length() / 100_000);
    try {
      return new YamlReader(text, meter).document();
    } catch (YAMLException | NumberFormatException malformed) {
      throw Undefined.after(meter);
    }
  }

  private Value document() {
    parser.getEvent();
    if (parser.getEvent().is(Event.ID.StreamEnd)) {
      return NullValue.NULL;
    }
    Value root = node(0);
    parser.getEvent();
    return root;
  }

  private Value node(int depth) {
    meter.descend(depth);
    meter.work(STEPS_PER_NODE + (long) depth);
    meter.allocateItems(0);
    NodeEvent event = (NodeEvent) parser.getEvent();
    if (event instanceof AliasEvent) {
      return Undefined.ifNull(anchors.get(event.getAnchor()));
    }
    anchors.remove(event.getAnchor());
    Value value =
        event instanceof ScalarEvent scalar
            ? scalar(scalar)
            : event.is(Event.ID.SequenceStart) ? sequence(depth) : mapping(depth);
    if (event.getAnchor() != null) {
      anchors.put(event.getAnchor(), value);
    }
    return value;
  }

  private Value scalar(ScalarEvent event) {
    String text = event.getValue();
    String tag = event.getTag();
    meter.allocate(text.length());
    if (Tag.BINARY.getValue().equals(tag)) {
      return new StringValue(
          GoBytes.wellFormed(GoBytes.decode(Encodings.base64(new StringValue(text), meter))));
    } else if (tag == null ? !event.isPlain() : !TAGGED.containsKey(tag)) {
      return new StringValue(text);
    }
    Undefined.unless(!YamlScalars.isNotFinite(text));
    Value value = YamlScalars.resolve(text);
    Undefined.unless(tag == null || RegoType.of(value) == TAGGED.get(tag));
    return value instanceof DoubleValue && isUnsigned(text)
        ? Numbers.of(new BigInteger(text))
        : value;
  }

  /** An integer that fits 64 bits without a sign stays exact. */
  static boolean isUnsigned(String text) {
    return CharMatcher.inRange('0', '9').matchesAllOf(text)
        && new BigInteger(text).bitLength() <= Long.SIZE;
  }

  private Value sequence(int depth) {
    List<Value> items = new ArrayList<>();
    while (!parser.checkEvent(Event.ID.SequenceEnd)) {
      items.add(node(depth + 1));
    }
    parser.getEvent();
    return Results.array(items, meter);
  }

  private Value mapping(int depth) {
    ObjectBuilder object = new ObjectBuilder(meter);
    while (!parser.checkEvent(Event.ID.MappingEnd)) {
      boolean merges =
          parser.peekEvent() instanceof ScalarEvent key
              && key.isPlain()
              && key.getValue().equals("<<");
      Value key = node(depth + 1);
      Value value = node(depth + 1);
      if (merges) {
        List<Value> sources =
            value instanceof ListValue ? Operands.items(value, meter) : List.of(value);
        for (int i = sources.size() - 1; i >= 0; i--) {
          object.putAll(Operands.object(sources.get(i)));
        }
      } else {
        object.put(name(key), value);
      }
    }
    parser.getEvent();
    return object.build();
  }

  private Value name(Value key) {
    if (key instanceof DoubleValue real) {
      return new StringValue(
          GoText.number(Double.parseDouble(NumberOutput.toString((float) real.value(), true))));
    }
    Undefined.unless(
        key instanceof StringValue || key instanceof IntValue || key instanceof BoolValue);
    return new StringValue(Printer.text(key, meter));
  }
}
