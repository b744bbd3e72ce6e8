package dev.fleetgate.policies.patch;

import dev.fleetgate.policies.budget.Steps;
import dev.fleetgate.policies.value.BoolValue;
import dev.fleetgate.policies.value.DoubleValue;
import dev.fleetgate.policies.value.IntValue;
import dev.fleetgate.policies.value.ListValue;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.StringValue;
import dev.fleetgate.policies.value.Value;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/** Values as the API server's messages print them, in Go's notations. */
final class GoText {
  /** A message quotes no more of a value than this. */
  private static final int LONGEST = 1000;

  private final boolean asSource;
  private final Steps steps;
  private final StringBuilder text = new StringBuilder();

  private GoText(boolean asSource, Steps steps) {
    this.asSource = asSource;
    this.steps = steps;
  }

  /** Go's {@code %v}. */
  static String brief(Value value, Steps steps) {
    return new GoText(false, steps).print(value);
  }

  /** Go's {@code %#v}. */
  static String source(Value value, Steps steps) {
    return new GoText(true, steps).print(value);
  }

  /** Go's {@code %T}, for anything but a number or null. */
  static String type(Value value) {
    if (value instanceof MapValue) {
      return "map[string]interface {}";
    }
    if (value instanceof ListValue) {
      return "[]interface {}";
    }
    return value instanceof BoolValue ? "bool" : "string";
  }

  /** A number or a boolean; for anything else, the given text. */
  static String plain(Value value, String otherwise) {
    if (value instanceof IntValue number) {
      return Long.toString(number.value());
    }
    if (value instanceof DoubleValue number) {
      return Double.toString(number.value());
    }
    return value instanceof BoolValue bool ? Boolean.toString(bool.value()) : otherwise;
  }

  static String quote(String text) {
    StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
    for (int i = 0; i < text.length(); i++) {
      char character = text.charAt(i);
      int escape = "\"\\\007\b\f\n\r\t\013".indexOf(character);
      if (escape >= 0) {
        quoted.append('\\').append("\"\\abfnrtv".charAt(escape));
      } else if (character < ' ' || character == 0x7f) {
        quoted.append("\\x").append(HexFormat.of().toHexDigits((byte) character));
      } else {
        quoted.append(character);
      }
    }
    return quoted.append('"').toString();
  }

  static String shorten(String text) {
    if (text.length() <= LONGEST) {
      return text;
    }
    boolean splitsPair = Character.isLowSurrogate(text.charAt(LONGEST));
    return text.substring(0, splitsPair ? LONGEST - 1 : LONGEST) + "...";
  }

  private String print(Value value) {
    append(value);
    steps.take(text.length() / 10);
    return shorten(text.toString());
  }

  private void append(Value value) {
    steps.take(2);
    if (value instanceof MapValue map) {
      appendMembers(map);
    } else if (value instanceof ListValue list) {
      text.append(asSource ? type(list) + "{" : "[");
      for (int i = 0; i < list.size() && text.length() <= LONGEST; i++) {
        text.append(i == 0 ? "" : separator());
        append(list.get(i));
      }
      text.append(asSource ? '}' : ']');
    } else if (value instanceof StringValue string) {
      appendText(string.value());
    } else {
      text.append(plain(Equality.canonical(value), asSource ? "interface {}(nil)" : "<nil>"));
    }
  }

  private void appendMembers(MapValue map) {
    steps.take(10L * map.size());
    Map<String, Value> sorted = new TreeMap<>();
    map.forEach(sorted::put);
    text.append(asSource ? type(map) + "{" : "map[");
    String separator = "";
    for (Map.Entry<String, Value> member : sorted.entrySet()) {
      if (text.length() > LONGEST) {
        break;
      }
      text.append(separator);
      appendText(member.getKey());
      text.append(':');
      append(member.getValue());
      separator = separator();
    }
    text.append(asSource ? '}' : ']');
  }

  private void appendText(String string) {
    text.append(asSource ? quote(shorten(string)) : shorten(string));
  }

  private String separator() {
    return asSource ? ", " : " ";
  }
}
