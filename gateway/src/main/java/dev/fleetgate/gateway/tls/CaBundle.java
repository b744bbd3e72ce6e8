package dev.fleetgate.gateway.tls;

import dev.fleetgate.gateway.CannotRunException;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.files.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The authorities that a cluster is to trust the admission port by. Blocks on files. */
public final class CaBundle {
  private CaBundle() {}

  /** In PEM; empty if the API server is to use its system's roots. */
  public static String read(ServerSettings settings) throws CannotRunException {
    Path file = settings.stateDir().resolve(ServerCertificate.CA_FILE);
    if (settings.admission().tls() instanceof ServerSettings.Tls.Given given) {
      file = given.caFile();
    } else if (settings.admission().tls() instanceof ServerSettings.Tls.SharedAuthority shared) {
      file = shared.certFile();
    }
    try {
      return file == null ? "" : Files.readString(file);
    } catch (IOException error) {
      throw new CannotRunException("cannot read the CA " + file + ": " + Disk.cause(error), error);
    }
  }
}
