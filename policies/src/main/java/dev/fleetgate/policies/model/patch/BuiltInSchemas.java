package dev.fleetgate.policies.model.patch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The schemas of the kinds that Kubernetes itself serves, read from {@code built-in-schemas.txt},
 * whose head explains its notation.
 */
public final class BuiltInSchemas {
  private final Map<String, BuiltInSchema> types = new HashMap<>();
  private final Map<ObjectType, Schema> kinds = new HashMap<>();
  private final Set<String> groups = new HashSet<>();

  private BuiltInSchemas(List<String> lines) {
    types.put("string", BuiltInSchema.scalar(Schema.Shape.STRING));
    types.put("number", BuiltInSchema.scalar(Schema.Shape.NUMBER));
    types.put("boolean", BuiltInSchema.scalar(Schema.Shape.BOOLEAN));
    types.put("scalar", BuiltInSchema.scalar(Schema.Shape.SCALAR));
    types.put(Schema.QUANTITY, BuiltInSchema.quantity());
    // A field may name a struct that comes later, so fields are read once all structs exist.
    List<Runnable> fieldReaders = new ArrayList<>();
    Map<String, Schema> current = new HashMap<>();
    for (String line : lines) {
      List<String> words = List.of(line.strip().split(" "));
      if (line.startsWith(" ")) {
        Map<String, Schema> fields = current;
        fieldReaders.add(() -> fields.put(words.get(0), type(words.listIterator(1))));
      } else {
        current = new HashMap<>();
        declare(words, current);
      }
    }
    fieldReaders.forEach(Runnable::run);
  }

  /** The first call reads the table, so it does not belong on an event loop. */
  public static BuiltInSchemas load() {
    return Holder.TABLE;
  }

  public Optional<Schema> find(ObjectType type) {
    return Optional.ofNullable(kinds.get(type));
  }

  public Set<ObjectType> types() {
    return Collections.unmodifiableSet(kinds.keySet());
  }

  /** Whether Kubernetes itself serves kinds in this API group. The core group's name is empty. */
  public boolean hasGroup(String group) {
    return groups.contains(group);
  }

  public Schema objectMeta() {
    return named("meta.v1.ObjectMeta");
  }

  private void declare(List<String> words, Map<String, Schema> fields) {
    BuiltInSchema struct = BuiltInSchema.struct(words.get(0), fields, words.contains("atomic"));
    types.put(words.get(0), struct);
    int kind = words.indexOf("kind");
    if (kind >= 0) {
      ObjectType type = new ObjectType(words.get(kind + 1), words.get(kind + 2));
      kinds.put(type, struct);
      groups.add(type.group());
    }
  }

  private Schema type(Iterator<String> words) {
    String word = words.next();
    return switch (word) {
      case "any" -> BuiltInSchema.UNTYPED_GRANULAR;
      case "raw" -> BuiltInSchema.UNTYPED_ATOMIC;
      case "map" -> BuiltInSchema.map(type(words));
      case "atomic", "granular" ->
          ((BuiltInSchema) type(words)).withAtomicMap(word.equals("atomic"));
      case "list" -> BuiltInSchema.list(type(words), null);
      case "set" -> BuiltInSchema.list(type(words), ListKeys.SET);
      case "keyed" -> {
        ListKeys keys = new ListKeys((MapValue) Json.parse(words.next()));
        yield BuiltInSchema.list(type(words), keys);
      }
      default -> named(word);
    };
  }

  private Schema named(String name) {
    return Objects.requireNonNull(types.get(name), name);
  }

  private static final class Holder {
    static final BuiltInSchemas TABLE = read();

    private static BuiltInSchemas read() {
      try (InputStream table = BuiltInSchemas.class.getResourceAsStream("built-in-schemas.txt")) {
        String text = new String(Objects.requireNonNull(table).readAllBytes(), UTF_8);
        return new BuiltInSchemas(text.lines().filter(line -> !line.startsWith("#")).toList());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
