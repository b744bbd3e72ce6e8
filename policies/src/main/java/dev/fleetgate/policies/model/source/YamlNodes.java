package dev.fleetgate.policies.model.source;

import com.google.common.base.Suppliers;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * Parses a stream of YAML documents, with anchors and merge keys. It never constructs an object.
 */
final class YamlNodes {
  private static final Tag UNQUOTED = new Tag("!unquoted");
  private static final Set<Tag> TYPED = Set.of(UNQUOTED, Tag.INT, Tag.FLOAT, Tag.BOOL, Tag.NULL);
  private static final int MAX_VALUES_FROM_ALIASES = 200_000;

  private static final Resolver LEAVE_SCALARS_UNTYPED =
      new Resolver() {
        @Override
        public Tag resolve(NodeId kind, String value, boolean implicit) {
          if (kind == NodeId.scalar && implicit) {
            return value.equals("<<") ? Tag.MERGE : UNQUOTED;
          }
          return super.resolve(kind, value, implicit);
        }
      };

  private static final Pattern ESCAPE = Pattern.compile("\\\\.");

  private final Supplier<List<String>> sourceLines;
  private final String file;
  private final Problems problems;
  private long valuesLeft;

  private YamlNodes(String text, String file, Problems problems) {
    this.sourceLines = Suppliers.memoize(() -> text.lines().toList());
    this.file = file;
    this.problems = problems;
    this.valuesLeft = (long) text.length() + MAX_VALUES_FROM_ALIASES;
  }

  static void parse(String text, String file, Problems problems, Consumer<SourceNode> documents) {
    LoaderOptions options = new LoaderOptions();
    options.setCodePointLimit(SourceFile.MAX_BYTES);
    options.setNestingDepthLimit(Json.MAX_DEPTH);
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    Composer composer =
        new Composer(
            new ParserImpl(new StreamReader(text), options), LEAVE_SCALARS_UNTYPED, options);
    YamlNodes reader = new YamlNodes(text, file, problems);
    while (composer.checkNode()) {
      Node root = composer.getNode();
      documents.accept(reader.node(root, lineOf(root), 0));
    }
  }

  private SourceNode node(Node yaml, int line, int depth) {
    if (depth > Json.MAX_DEPTH) {
      throw new YAMLException(
          "nesting is deeper than " + Json.MAX_DEPTH + " levels, or an alias refers to itself");
    }
    if (--valuesLeft < 0) {
      throw new YAMLException("aliases expand to more than " + MAX_VALUES_FROM_ALIASES + " values");
    }
    if (yaml instanceof MappingNode mapping) {
      return map(mapping, line, depth);
    }
    if (yaml instanceof SequenceNode sequence) {
      List<SourceNode> items = new ArrayList<>();
      sequence.getValue().forEach(item -> items.add(node(item, lineOf(item), depth + 1)));
      return SourceNode.list(items, line);
    }
    ScalarNode scalar = (ScalarNode) yaml;
    String text = scalar.getValue();
    Value value =
        TYPED.contains(scalar.getTag()) ? YamlScalars.resolve(text) : new StringValue(text);
    return new SourceNode(value, line, false, linesOf(scalar, line), Map.of(), List.of());
  }

  private IntUnaryOperator linesOf(ScalarNode scalar, int line) {
    int start = lineOf(scalar);
    if (scalar.getScalarStyle() == DumperOptions.ScalarStyle.LITERAL) {
      return own -> start + own;
    }
    int end = scalar.getEndMark().getLine() + 1;
    if (scalar.getScalarStyle() != DumperOptions.ScalarStyle.DOUBLE_QUOTED || start == end) {
      return own -> line;
    }
    // kubectl prints text that has tabs or trailing spaces in quotes, wrapped, with its breaks
    // escaped.
    List<Integer> starts = new ArrayList<>(List.of(start));
    for (int at = start; at <= Math.min(end, sourceLines.get().size()); at++) {
      Matcher escape = ESCAPE.matcher(sourceLines.get().get(at - 1));
      while (escape.find()) {
        if (escape.group().equals("\\n")) {
          starts.add(at);
        }
      }
    }
    return own -> starts.get(Math.max(1, Math.min(own, starts.size())) - 1);
  }

  private SourceNode map(MappingNode mapping, int line, int depth) {
    Map<String, SourceNode> members = new LinkedHashMap<>();
    Set<String> keys = new HashSet<>();
    for (NodeTuple entry : mapping.getValue()) {
      Location location = new Location(file, lineOf(entry.getKeyNode()));
      SourceNode member = node(entry.getValueNode(), location.line(), depth + 1);
      if (!(entry.getKeyNode() instanceof ScalarNode key)) {
        problems.error(location, "a key must be text; if this is a Helm template, render it first");
      } else if (key.getTag().equals(Tag.MERGE)) {
        for (SourceNode merged : member.items().isEmpty() ? List.of(member) : member.items()) {
          if (!(merged.value() instanceof MapValue)) {
            problems.error(location, "only a mapping can be merged with <<");
          }
          merged.members().forEach(members::putIfAbsent);
        }
      } else {
        members.put(key.getValue(), member);
        if (!keys.add(key.getValue())) {
          problems.warn(location, SourceNode.repeatedKey(key.getValue()));
          members.put(key.getValue(), member.asRepeated());
        }
      }
    }
    return SourceNode.map(members, line);
  }

  private static int lineOf(Node yaml) {
    return yaml.getStartMark().getLine() + 1;
  }
}
