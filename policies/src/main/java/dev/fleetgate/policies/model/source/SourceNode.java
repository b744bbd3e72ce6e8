package dev.fleetgate.policies.model.source;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;

/**
 * A parsed value with its line number, and that of each value inside it.
 *
 * @param repeated its key was written before in the same mapping
 * @param linesOfText for a string, maps each of its own lines to the file's
 */
record SourceNode(
    Value value,
    int line,
    boolean repeated,
    IntUnaryOperator linesOfText,
    Map<String, SourceNode> members,
    List<SourceNode> items) {
  static SourceNode scalar(Value value, int line) {
    return new SourceNode(value, line, false, own -> line, Map.of(), List.of());
  }

  static SourceNode map(Map<String, SourceNode> members, int line) {
    MapValue.Builder value = MapValue.builder();
    members.forEach((key, member) -> value.put(key, member.value));
    return new SourceNode(value.build(), line, false, own -> line, members, List.of());
  }

  static SourceNode list(List<SourceNode> items, int line) {
    return new SourceNode(
        ListValue.from(items, SourceNode::value), line, false, own -> line, Map.of(), items);
  }

  /** A value that stands on one line. */
  static SourceNode of(Value value, int line) {
    if (value instanceof MapValue map) {
      Map<String, SourceNode> members = new LinkedHashMap<>();
      map.forEach((key, member) -> members.put(key, of(member, line)));
      return map(members, line);
    }
    return value instanceof ListValue list
        ? list(list.items().stream().map(item -> of(item, line)).toList(), line)
        : scalar(value, line);
  }

  SourceNode mapText(UnaryOperator<String> rewrite) {
    if (value instanceof StringValue text) {
      Value rewritten = new StringValue(rewrite.apply(text.value()));
      return new SourceNode(rewritten, line, repeated, linesOfText, members, items);
    }
    if (value instanceof MapValue) {
      Map<String, SourceNode> rewritten = new LinkedHashMap<>();
      members.forEach((key, member) -> rewritten.put(rewrite.apply(key), member.mapText(rewrite)));
      return map(rewritten, line);
    }
    return value instanceof ListValue
        ? list(items.stream().map(item -> item.mapText(rewrite)).toList(), line)
        : this;
  }

  SourceNode asRepeated() {
    return new SourceNode(value, line, true, linesOfText, members, items);
  }

  static String repeatedKey(String key) {
    return "the key \"" + key + "\" is given twice, so its first value would be lost";
  }
}
