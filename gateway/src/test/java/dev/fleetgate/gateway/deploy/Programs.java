package dev.fleetgate.gateway.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.registry.testbed.Binaries;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Runs helm, kubectl and their like at the top of the checkout. */
final class Programs {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  record Result(int status, String out, String err) {
    String orFail() {
      assertThat(status).as(out + err).isZero();
      return out;
    }
  }

  private Programs() {}

  /** The line is split at spaces. */
  static Result run(String line) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(line.strip().split(" +")));
    command.set(0, Binaries.find(command.get(0)).toAbsolutePath().toString());
    Path out = Files.createTempFile("out", ".txt");
    Path err = Files.createTempFile("err", ".txt");
    Process process =
        new ProcessBuilder(command)
            .directory(ROOT.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).as(line).isTrue();
      return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }

  static List<JsonNode> documents(String yaml) {
    return YAMLMapper.shared()
        .readerFor(JsonNode.class)
        .<JsonNode>readValues(yaml)
        .readAll()
        .stream()
        .filter(JsonNode::isObject)
        .toList();
  }

  static JsonNode document(String path) throws IOException {
    return YAMLMapper.shared().readTree(Files.readString(ROOT.resolve(path)));
  }
}
