package dev.fleetgate.gateway.parity;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads and edits JSON trees, without the code under test. */
final class Trees {
  static final Path LIBRARY = Path.of("../config/policies").toAbsolutePath().normalize();
  static final Path RESOURCES = Path.of("src/test/resources/parity").toAbsolutePath();

  private Trees() {}

  static ObjectNode yaml(String text) {
    return JsonMapper.shared().valueToTree(new Yaml().load(text));
  }

  /** The documents of a file, or of all files under a folder. */
  static List<ObjectNode> documents(Path path) {
    List<ObjectNode> documents = new ArrayList<>();
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        for (Object document : new Yaml().loadAll(Files.readString(file))) {
          documents.add(JsonMapper.shared().valueToTree(document));
        }
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    assertThat(documents).isNotEmpty();
    return documents;
  }

  /** Applies a JSON merge patch in place. A missing node changes nothing. */
  static ObjectNode merge(ObjectNode target, JsonNode patch) {
    for (Map.Entry<String, JsonNode> field : patch.properties()) {
      if (field.getValue().isNull()) {
        target.remove(field.getKey());
      } else if (field.getValue().isObject()) {
        merge(target.withObjectProperty(field.getKey()), field.getValue());
      } else {
        target.set(field.getKey(), field.getValue().deepCopy());
      }
    }
    return target;
  }

  static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
