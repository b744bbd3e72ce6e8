package dev.fleetgate.gateway.image.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.facts.FactMetrics;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.support.EventLoops;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CredentialHelpersTest {
  @Test
  void endsAHelperThatHangs(@TempDir Path folder) throws Exception {
    Workspace workspace = new Workspace(folder);
    Path helper = workspace.write("helper", "#!/bin/sh\necho $$ > \"$0.pid\"\nexec sleep 600\n");
    assertThat(helper.toFile().setExecutable(true)).isTrue();
    byte[] text = "{version: 1, clusters: [{name: a, snapshot: a, auth: none}]}".getBytes(UTF_8);
    Config config = Config.read(workspace.config(), new SourceFile("a.yaml", text), new Problems());
    Vertx vertx = EventLoops.create();
    try (ProviderContext context = new ProviderContext(vertx, config.server(), FactMetrics.NONE)) {
      Future<RegistryLogin> login =
          new CredentialHelpers(context, Duration.ofSeconds(2))
              .get("stuck", helper.toString(), "reg.test");
      await().atMost(Jar.TIMEOUT).until(login::isComplete);

      assertThat(login.cause())
          .hasMessage("the credential helper \"stuck\" did not end within 2 s");
      long pid = Long.parseLong(Files.readString(folder.resolve("helper.pid")).strip());
      await().atMost(Jar.TIMEOUT).until(() -> ProcessHandle.of(pid).isEmpty());
    } finally {
      vertx.close();
    }
  }
}
