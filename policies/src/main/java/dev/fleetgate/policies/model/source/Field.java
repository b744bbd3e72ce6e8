package dev.fleetgate.policies.model.source;

import com.google.common.base.CaseFormat;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A place in a document, present or not. Reading it as the wrong type reports an error there and
 * returns a harmless default, so that a reader goes on and finds the other mistakes too.
 */
public final class Field {
  private final SourceNode node;
  private final String path;
  private final String file;
  final Problems problems;

  private Field(SourceNode node, String path, String file, Problems problems) {
    this.node = node;
    this.path = path;
    this.file = file;
    this.problems = problems;
  }

  public Value value() {
    return node.value();
  }

  /** False for a missing member, and for one that is null or left blank. */
  public boolean present() {
    return !value().isNull();
  }

  /** True even for a member that is left blank. */
  public boolean has(String key) {
    return node.members().containsKey(key);
  }

  public Location location() {
    return new Location(file, node.line());
  }

  /** This value as a document of its own, such as an item of a {@code List}. */
  Field asRoot() {
    return new Field(node, "", file, problems);
  }

  /** The same place, for mistakes that show only after its file was read. */
  public Field reportingTo(Problems other) {
    return new Field(node, path, file, other);
  }

  /** What {@code reader} makes of this place; null if it reports an error. */
  public <T> @Nullable T readOrNull(Function<Field, @Nullable T> reader) {
    Problems own = new Problems();
    T result = reader.apply(reportingTo(own));
    problems.addAll(own.all());
    return own.hasErrors() ? null : result;
  }

  /** The same place, where what would be a warning is an error. */
  public Field strict() {
    return reportingTo(problems.strict());
  }

  /** The same place, with each string and key in it rewritten. Lines stay as they are. */
  public Field mapText(UnaryOperator<String> rewrite) {
    return holding(node.mapText(rewrite));
  }

  /** This mapping with a member added or replaced. */
  public Field with(String key, Field member) {
    Map<String, SourceNode> members = new LinkedHashMap<>(node.members());
    members.put(key, member.node);
    return holding(SourceNode.map(members, node.line()));
  }

  /** As {@link #with(String, Field)}, for a value that is written nowhere. */
  public Field with(String key, Value member) {
    return with(key, holding(SourceNode.of(member, get(key).node.line())));
  }

  /** The same place, holding a list of these. */
  public Field withItems(List<Field> items) {
    return holding(SourceNode.list(items.stream().map(item -> item.node).toList(), node.line()));
  }

  /** The same place, holding its value inside mappings with these keys, the outermost first. */
  public Field nestedIn(List<String> keys) {
    SourceNode nested = node;
    for (int i = keys.size() - 1; i >= 0; i--) {
      nested = SourceNode.map(Map.of(keys.get(i), nested), node.line());
    }
    return holding(nested);
  }

  private Field holding(SourceNode other) {
    return new Field(other, path, file, problems);
  }

  static List<Field> roots(List<SourceNode> documents, String file, Problems problems) {
    return documents.stream()
        .filter(document -> !document.value().isNull())
        .map(document -> new Field(document, "", file, problems))
        .toList();
  }

  public Field get(String key) {
    SourceNode member = node.members().get(key);
    return new Field(
        member != null ? member : SourceNode.scalar(NullValue.NULL, node.line()),
        path.isEmpty() ? key : path + "." + key,
        file,
        problems);
  }

  public Field required() {
    if (!present()) {
      error("is required");
    }
    return this;
  }

  /** Expects a mapping, and warns of each key that is not one of these. */
  public Field keys(String... known) {
    List<String> keys = List.of(known);
    for (String key : members().keySet()) {
      if (!keys.contains(key)) {
        get(key).warn("unknown key" + Spelling.suggest(key, keys));
      }
    }
    return this;
  }

  public Map<String, Field> members() {
    expect(value() instanceof MapValue, "a mapping");
    Map<String, Field> members = new LinkedHashMap<>();
    for (String key : node.members().keySet()) {
      Field member = get(key);
      members.put(key, member);
      // The parser has warned of it, which a strict reader makes an error.
      if (member.node.repeated()) {
        problems.warn(member.location(), SourceNode.repeatedKey(key));
      }
    }
    return members;
  }

  public void forEachMember(BiConsumer<String, Field> action) {
    members().forEach(action);
  }

  public List<Field> list() {
    expect(value() instanceof ListValue, "a list");
    return IntStream.range(0, node.items().size())
        .mapToObj(
            index -> new Field(node.items().get(index), path + "[" + index + "]", file, problems))
        .toList();
  }

  public List<Field> nonEmptyList() {
    if (!present() || value().equals(ListValue.EMPTY)) {
      error("needs at least one item");
    }
    return list();
  }

  /** Empty if not present. */
  public String string() {
    boolean scalar = !(value() instanceof MapValue || value() instanceof ListValue);
    expect(value() instanceof StringValue, scalar ? "a string; put it in quotes" : "a string");
    return value().text();
  }

  public String requiredString() {
    if (!present() || (value() instanceof StringValue text && text.value().isBlank())) {
      error("is required");
    }
    return string();
  }

  public List<String> strings() {
    return list().stream().map(Field::string).toList();
  }

  /** False if not present. */
  public boolean flag() {
    expect(value() instanceof BoolValue, "true or false");
    return value() == BoolValue.TRUE;
  }

  public int integer(int min, int max, int otherwise) {
    if (value() instanceof IntValue number && number.value() >= min && number.value() <= max) {
      return (int) number.value();
    }
    expect(false, "a whole number from " + min + " to " + max);
    return otherwise;
  }

  /** The constant whose name is written here in the given style, such as {@code DoesNotExist}. */
  public <E extends Enum<E>> E choice(CaseFormat style, E otherwise) {
    Map<String, E> choices = new LinkedHashMap<>();
    for (E constant : otherwise.getDeclaringClass().getEnumConstants()) {
      choices.put(CaseFormat.UPPER_UNDERSCORE.to(style, constant.name()), constant);
    }
    return choices.getOrDefault(oneOf(choices.keySet()), otherwise);
  }

  public String oneOf(Collection<String> choices) {
    if (present() && !choices.contains(value().text())) {
      error(Json.text(value()) + " is not supported; use one of " + String.join(", ", choices));
    }
    return value().text();
  }

  public void error(String message) {
    problems.error(location(), describe(message));
  }

  /** An error for what is valid in its own tool, but does not run here. */
  public void refuse(Refusal refusal) {
    problems.addAll(
        List.of(
            new Problem(
                Problem.Severity.ERROR, location(), describe(refusal.toString()), refusal)));
  }

  /** Maps each line of this field's text, counted from 1, to its place in the file. */
  public IntFunction<Location> linesOfText() {
    String name = file;
    IntUnaryOperator lines = node.linesOfText();
    return line -> new Location(name, lines.applyAsInt(line));
  }

  public void errorInText(int line, String message) {
    problems.error(linesOfText().apply(line), describe(message));
  }

  public void warn(String message) {
    problems.warn(location(), describe(message));
  }

  private String describe(String message) {
    return path.isEmpty() ? message : path + ": " + message;
  }

  private void expect(boolean holds, String expected) {
    if (present() && !holds) {
      error("must be " + expected);
    }
  }
}
