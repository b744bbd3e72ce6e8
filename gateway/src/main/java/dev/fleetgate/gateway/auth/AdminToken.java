package dev.fleetgate.gateway.auth;

import dev.fleetgate.gateway.CannotRunException;
import dev.fleetgate.gateway.config.Auth;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.policies.source.Problems;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The admin port's token, which follows its file and outlasts a bad version of it. */
final class AdminToken {
  private static final Logger LOG = LoggerFactory.getLogger(AdminToken.class);

  private final Auth.Secret source;
  private FileWatch watch = new FileWatch();
  private volatile Tokens tokens;
  private volatile String current;

  AdminToken(Path file) throws CannotRunException {
    this.source = new Auth.Secret(Auth.Carrier.BEARER, file, null);
    Problems problems = new Problems();
    List<String> read = Secrets.read(source, watch, problems);
    if (read == null) {
      throw new CannotRunException(problems, "cannot use admin.tokenFile");
    }
    this.tokens = new Tokens(read);
    this.current = read.get(0);
  }

  /** The file's first line. Safe on any thread. */
  String current() {
    return current;
  }

  /** Safe on any thread. */
  boolean isIn(@Nullable String header) {
    String bearer = Authorization.bearer(header);
    return tokens.include(bearer != null ? bearer : Authorization.basicPassword(header));
  }

  void poll() {
    if (!watch.changedAndSettled()) {
      return;
    }
    watch = new FileWatch();
    Problems problems = new Problems();
    List<String> read = Secrets.read(source, watch, problems);
    if (read == null) {
      problems.errors().forEach(error -> LOG.error("{}; keeping the last good admin token", error));
    } else {
      tokens = new Tokens(read);
      current = read.get(0);
      LOG.info("the admin token changed");
    }
  }
}
