package dev.fleetgate.policies.model.source;

import com.google.common.base.CharMatcher;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Texts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import dev.fleetgate.policies.support.golang.GoBytes;
import dev.fleetgate.policies.support.golang.GoText;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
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
 * Reads YAML text for a policy: the first document, as the JSON that kubectl would make of it. An
 * alias shares its anchor's value, so nothing expands.
 */
public final class YamlReader {
  private static final Map<String, Predicate<Value>> TAGGED =
      Map.of(
          Tag.INT.getValue(),
          YamlReader::isNumber,
          Tag.FLOAT.getValue(),
          YamlReader::isNumber,
          Tag.BOOL.getValue(),
          BoolValue.class::isInstance,
          Tag.NULL.getValue(),
          Value::isNull);
  private static final int STEPS_PER_NODE = 60;
  private static final int STEPS_FOR_STACK_TRACE = 500;
  private static final int MEMBER_BYTES = 32;

  private final Parser parser;
  private final ResourceMeter meter;
  private final Function<BigInteger, Value> unsigned;
  private final Map<String, Value> anchors = new HashMap<>();

  private YamlReader(String text, Function<BigInteger, Value> unsigned, ResourceMeter meter) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(Integer.MAX_VALUE);
    this.parser = new ParserImpl(new StreamReader(text), options);
    this.meter = meter;
    this.unsigned = unsigned;
  }

  /**
   * Null if the text is malformed. The caller pays for its length.
   *
   * @param unsigned an integer that fits 64 bits only without a sign, as the language holds it
   */
  public static @Nullable Value parse(
      String text, Function<BigInteger, Value> unsigned, ResourceMeter meter) {
    // SnakeYAML copies a long token again for each block of it that it reads.
    meter.work(100 + (long) text.length() * text.length() / 100_000);
    try {
      return new YamlReader(text, unsigned, meter).document();
    } catch (YAMLException | NumberFormatException malformed) {
      meter.work(STEPS_FOR_STACK_TRACE);
      return null;
    }
  }

  private static boolean isNumber(Value value) {
    return value instanceof IntValue || value instanceof DoubleValue;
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
      return required(anchors.get(event.getAnchor()));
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
          GoBytes.wellFormed(
              GoBytes.decode(required(GoBytes.fromBase64(text, Base64.getDecoder(), meter)))));
    } else if (tag == null ? !event.isPlain() : !TAGGED.containsKey(tag)) {
      return new StringValue(text);
    }
    require(!YamlScalars.isNotFinite(text));
    Value value = YamlScalars.resolve(text);
    require(tag == null || required(TAGGED.get(tag)).test(value));
    return value instanceof DoubleValue && isUnsigned(text)
        ? unsigned.apply(new BigInteger(text))
        : value;
  }

  /** An integer that fits 64 bits without a sign stays exact. */
  public static boolean isUnsigned(String text) {
    return CharMatcher.inRange('0', '9').matchesAllOf(text)
        && new BigInteger(text).bitLength() <= Long.SIZE;
  }

  private Value sequence(int depth) {
    List<Value> items = new ArrayList<>();
    while (!parser.checkEvent(Event.ID.SequenceEnd)) {
      items.add(node(depth + 1));
    }
    parser.getEvent();
    meter.allocateItems(items.size());
    return ListValue.copyOf(items);
  }

  private Value mapping(int depth) {
    Map<String, Value> members = new TreeMap<>(this::compare);
    while (!parser.checkEvent(Event.ID.MappingEnd)) {
      boolean merges =
          parser.peekEvent() instanceof ScalarEvent key
              && key.isPlain()
              && key.getValue().equals("<<");
      Value key = node(depth + 1);
      Value value = node(depth + 1);
      if (merges) {
        List<Value> sources = value instanceof ListValue ? value.items() : List.of(value);
        meter.work(sources.size());
        for (int i = sources.size() - 1; i >= 0; i--) {
          require(sources.get(i) instanceof MapValue);
          ((MapValue) sources.get(i)).forEach((name, member) -> put(members, name, member));
        }
      } else {
        put(members, name(key), value);
      }
    }
    parser.getEvent();
    meter.allocateItems(members.size());
    MapValue.Builder map = MapValue.builder();
    members.forEach(map::put);
    return map.build();
  }

  private int compare(String left, String right) {
    meter.scan(Math.min(left.length(), right.length()));
    return Texts.compare(left, right);
  }

  private void put(Map<String, Value> members, String name, Value value) {
    if (members.put(name, value) == null) {
      meter.allocate(MEMBER_BYTES);
    }
  }

  private static String name(Value key) {
    if (key instanceof DoubleValue real) {
      return GoText.number(Double.parseDouble(NumberOutput.toString((float) real.value(), true)));
    }
    return key instanceof StringValue ? key.text() : required(Excerpts.scalar(key));
  }

  private static void require(boolean valid) {
    if (!valid) {
      throw new YAMLException("it has no JSON form");
    }
  }

  private static <T> T required(@Nullable T value) {
    require(value != null);
    return Objects.requireNonNull(value);
  }
}
