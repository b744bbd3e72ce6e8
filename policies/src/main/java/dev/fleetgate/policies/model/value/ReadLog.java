package dev.fleetgate.policies.model.value;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Notes which parts of some values are read, in whatever language. It hands out equal copies, which
 * share their content with the originals. For one thread.
 */
public final class ReadLog {
  private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z_]\\w*");

  /**
   * A value that was read, and of which no part was read by name.
   *
   * @param path such as {@code object.spec.containers[0].image}
   * @param value null if the member was asked for, and is not there
   */
  public record ValueRead(String path, @Nullable Value value) {}

  private final Map<String, Node> roots = new LinkedHashMap<>();
  private final Set<String> onlyParts = new HashSet<>();

  /** The copy to read from. Of two values with one name, the first is given for both. */
  public Value watch(String name, Value value) {
    return value instanceof ExtensionValue
        ? value
        : roots.computeIfAbsent(name, unused -> new Node(value)).watched();
  }

  /** As {@link #watch}, for a value that may never be read: it shows only if a part of it is. */
  public Value watchParts(String name, Value value) {
    onlyParts.add(name);
    return watch(name, value);
  }

  /** Each value's parts come together, in the order in which they were first read. */
  public List<ValueRead> reads() {
    List<ValueRead> reads = new ArrayList<>();
    roots.forEach(
        (name, root) -> {
          if (root.isReadInParts() || !onlyParts.contains(name)) {
            root.collect(name, reads);
          }
        });
    return reads;
  }

  /** One place in a watched value. */
  static final class Node {
    private final @Nullable Value value;
    private final Map<String, Node> members = new LinkedHashMap<>();
    private final List<Node> items = new ArrayList<>();
    private @Nullable Value watched;

    private Node(@Nullable Value value) {
      this.value = value;
    }

    /** A copy of the map shares this node, and may have another value under the key. */
    @SuppressWarnings("ReferenceEquality") // Comparing the content could read a withheld value.
    Value member(String key, Value member) {
      Node node = members.computeIfAbsent(key, unused -> new Node(member));
      return node.value == member ? node.watched() : member;
    }

    void missing(String key) {
      members.computeIfAbsent(key, unused -> new Node(null));
    }

    private Value watched() {
      if (watched == null) {
        watched = copy(requireNonNull(value));
      }
      return watched;
    }

    private Value copy(Value original) {
      if (original instanceof ListValue list) {
        list.items().forEach(item -> items.add(new Node(item)));
        return ListValue.from(items, Node::watched);
      }
      return original instanceof MapValue map ? map.watchedBy(this) : original;
    }

    private boolean isReadInParts() {
      return !members.isEmpty() || items.stream().anyMatch(Node::isReadInParts);
    }

    private void collect(String path, List<ValueRead> reads) {
      if (!isReadInParts()) {
        reads.add(new ValueRead(path, value));
        return;
      }
      members.forEach((key, member) -> member.collect(path + selector(key), reads));
      for (int i = 0; i < items.size(); i++) {
        if (items.get(i).isReadInParts()) {
          items.get(i).collect(path + "[" + i + "]", reads);
        }
      }
    }

    private static String selector(String key) {
      return IDENTIFIER.matcher(key).matches()
          ? "." + key
          : "[" + Json.text(new StringValue(key)) + "]";
    }
  }
}
