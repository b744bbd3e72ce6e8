package dev.fleetgate.policies.model.source;

import com.google.common.io.CharStreams;
import dev.fleetgate.policies.model.value.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.UnicodeReader;
import tools.jackson.core.JacksonException;

/**
 * The one place where a file's bytes become values. No message quotes the file: it may hold a
 * Secret.
 */
public final class Documents {
  private Documents() {}

  /** The file's documents, without the empty ones. None if it does not parse. */
  public static List<Field> read(SourceFile file, Problems problems) {
    List<SourceNode> nodes = new ArrayList<>();
    return parse(file, problems, nodes::add)
        ? Field.roots(nodes, file.name(), problems)
        : List.of();
  }

  /**
   * As {@link #read}, without keeping the positions of a whole YAML file in memory. The documents
   * before a syntax error are delivered.
   */
  static void forEach(SourceFile file, Problems problems, Consumer<Field> action) {
    parse(
        file, problems, node -> Field.roots(List.of(node), file.name(), problems).forEach(action));
  }

  /** The YAML documents held in a string, such as a ConfigMap's value. */
  public static List<Field> embedded(Field text) {
    // Blank lines in front make the line numbers of a literal block agree with the file's.
    String padding = "\n".repeat(Math.max(0, text.linesOfText().apply(1).line() - 1));
    String file = text.location().file();
    List<SourceNode> nodes = new ArrayList<>();
    return parseYaml(padding + text.string(), file, text.problems, nodes::add)
        ? Field.roots(nodes, file, text.problems)
        : List.of();
  }

  /** The file's text, without a byte order mark. Null after reporting that it is not text. */
  public static @Nullable String text(SourceFile file, Problems problems) {
    try {
      return CharStreams.toString(new UnicodeReader(new ByteArrayInputStream(file.content())));
    } catch (IOException error) {
      problems.error(Location.of(file.name()), "the text is not UTF-8; save the file as UTF-8");
      return null;
    }
  }

  /** False after reporting an error. */
  private static boolean parse(SourceFile file, Problems problems, Consumer<SourceNode> documents) {
    String text = text(file, problems);
    if (text == null) {
      return false;
    }
    boolean namedJson = file.name().toLowerCase(Locale.ROOT).endsWith(".json");
    if (namedJson || text.stripLeading().startsWith("{")) {
      try {
        JsonNodes.parse(text, file.name(), problems).forEach(documents);
        return true;
      } catch (JacksonException error) {
        // YAML may start with a brace too.
        if (namedJson) {
          int line = error.getLocation() == null ? 0 : Math.max(0, error.getLocation().getLineNr());
          problems.error(new Location(file.name(), line), "invalid JSON: " + Json.cause(error));
          return false;
        }
      }
    }
    return parseYaml(text, file.name(), problems, documents);
  }

  private static boolean parseYaml(
      String text, String file, Problems problems, Consumer<SourceNode> documents) {
    try {
      YamlNodes.parse(text, file, problems, documents);
      return true;
    } catch (MarkedYAMLException error) {
      int line = error.getProblemMark() == null ? 0 : error.getProblemMark().getLine() + 1;
      String context = error.getContext() == null ? "" : error.getContext() + ", ";
      String hint = "$1; quote a value that starts with * or !";
      String problem =
          error.getProblem().replaceFirst("(?s)(undefined alias|undefined tag handle).*", hint);
      problems.error(new Location(file, line), "invalid YAML: " + context + problem);
    } catch (ReaderException error) {
      String before = text.substring(0, Math.max(0, text.indexOf(error.getCodePoint())));
      problems.error(
          new Location(
              file, (int) before.chars().filter(character -> character == '\n').count() + 1),
          "invalid YAML: the character U+%04X is not allowed".formatted(error.getCodePoint()));
    } catch (YAMLException error) {
      problems.error(Location.of(file), "invalid YAML: " + error.getMessage());
    }
    return false;
  }
}
