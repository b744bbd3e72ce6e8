package dev.fleetgate.gateway.git;

import dev.fleetgate.gateway.testing.GitRepository;
import dev.fleetgate.registry.testbed.Binaries;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.sshd.common.keyprovider.FileKeyPairProvider;
import org.apache.sshd.server.SshServer;
import org.apache.sshd.server.command.AbstractCommandSupport;
import org.apache.sshd.server.config.keys.AuthorizedKeysAuthenticator;

/** Serves one repository over SSH on loopback, through the real git program. */
public final class SshGitServer implements AutoCloseable {
  private final SshServer server = SshServer.setUpDefaultServer();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  public SshGitServer(GitRepository repository, Path hostKey, Path authorizedKeys)
      throws IOException {
    server.setHost("127.0.0.1");
    server.setKeyPairProvider(new FileKeyPairProvider(hostKey));
    // An authenticator refuses every key while it loads its file, so logins must not share one.
    server.setPublickeyAuthenticator(
        (user, key, session) ->
            new AuthorizedKeysAuthenticator(authorizedKeys).authenticate(user, key, session));
    server.setCommandFactory((channel, command) -> new UploadPack(command, repository));
    server.start();
  }

  /** Makes a key as users do, and returns the line of its public half. */
  public static String generateKey(Path file, String type, String passphrase) throws IOException {
    String program = Binaries.find("ssh-keygen").toString();
    new ProcessBuilder(program, "-q", "-t", type, "-N", passphrase, "-C", "test", "-f", "" + file)
        .start()
        .onExit()
        .join();
    return Files.readString(Path.of(file + ".pub"));
  }

  public String url() {
    return "ssh://git@127.0.0.1:" + server.getPort() + "/policies.git";
  }

  public String knownAs() {
    return "[127.0.0.1]:" + server.getPort();
  }

  private final class UploadPack extends AbstractCommandSupport {
    private final GitRepository repository;

    UploadPack(String command, GitRepository repository) {
      super(command, null);
      this.repository = repository;
    }

    /** It speaks protocol version 0, as a server that passes on no variables does. */
    @Override
    public void run() {
      try {
        Process git = repository.command("upload-pack", ".").start();
        threads.execute(() -> copy(getInputStream(), git.getOutputStream()));
        copy(git.getInputStream(), getOutputStream());
        onExit(git.onExit().join().exitValue());
      } catch (IOException error) {
        onExit(1);
      }
    }
  }

  private static void copy(InputStream from, OutputStream to) {
    try (to) {
      byte[] buffer = new byte[8192];
      for (int read = from.read(buffer); read >= 0; read = from.read(buffer)) {
        to.write(buffer, 0, read);
        to.flush();
      }
    } catch (IOException closed) {
      // The other side has hung up.
    }
  }

  @Override
  public void close() throws IOException {
    server.stop(true);
    threads.shutdownNow();
  }
}
