package dev.fleetgate.gateway.image.sigstore.trust;

import dev.fleetgate.gateway.support.files.Disk;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where the state of TUF repositories outlives a restart.
 *
 * @param writable false for a command, which uses what a gateway has stored but leaves it alone
 */
record RootFolder(Path path, boolean writable) {
  private static final Logger LOG = LoggerFactory.getLogger(RootFolder.class);

  Value read(String name) throws IOException {
    return Json.parse(Files.readAllBytes(path.resolve(name)));
  }

  void write(String name, Value state) {
    if (!writable) {
      return;
    }
    try {
      Files.createDirectories(path);
      Disk.replace(path.resolve(name), Json.bytes(state));
    } catch (IOException error) {
      LOG.warn("cannot keep the trusted root in {}: {}", path, Disk.cause(error));
    }
  }
}
