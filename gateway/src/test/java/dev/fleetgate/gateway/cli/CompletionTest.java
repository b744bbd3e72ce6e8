package dev.fleetgate.gateway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompletionTest {
  @TempDir private Path folder;

  private String complete(String... words) throws IOException, InterruptedException {
    Path script =
        Files.writeString(
            folder.resolve("script"), Ran.arguments("completion", "bash").expect(0).out());
    String line = "fleetgate " + String.join(" ", words);
    String program =
        "source \"$0\"; COMP_LINE=$1; COMP_WORDS=($1); COMP_CWORD=%d; _complete_fleetgate; echo \"${COMPREPLY[*]}\""
            .formatted(words.length);
    Process bash = new ProcessBuilder("bash", "-c", program, script.toString(), line).start();
    String output = new String(bash.getInputStream().readAllBytes(), UTF_8);
    assertThat(bash.waitFor()).isZero();
    return output.strip();
  }

  @Test
  void bashCompletesCommandsAndTheirOptions() throws IOException, InterruptedException {
    assertThat(complete("regi")).isEqualTo("register");
    assertThat(complete("register", "--susp")).isEqualTo("--suspend");
  }
}
