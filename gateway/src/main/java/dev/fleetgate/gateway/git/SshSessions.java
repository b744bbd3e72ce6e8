package dev.fleetgate.gateway.git;

import static java.util.Objects.requireNonNullElse;

import com.jcraft.jsch.ChannelExec;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchChangedHostKeyException;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.JSchHostKeyException;
import com.jcraft.jsch.Session;
import dev.fleetgate.gateway.config.GitRemote;
import dev.fleetgate.gateway.support.Deadline;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import org.eclipse.jgit.errors.TransportException;
import org.eclipse.jgit.transport.CredentialsProvider;
import org.eclipse.jgit.transport.RemoteSession;
import org.eclipse.jgit.transport.RemoteSession2;
import org.eclipse.jgit.transport.SshSessionFactory;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.util.FS;
import org.jspecify.annotations.Nullable;

/** The SSH sessions of one fetch, with one key, and only to hosts whose keys are known. */
final class SshSessions extends SshSessionFactory {
  private final JSch client = new JSch();
  private final GitRemote.Ssh login;
  private final GitLimits limits;
  private final Deadline deadline;

  SshSessions(GitRemote.Ssh login, GitLimits limits, Deadline deadline) throws GitException {
    this.login = login;
    this.limits = limits;
    this.deadline = deadline;
    try {
      client.setKnownHosts(new ByteArrayInputStream(CredentialFiles.lines(login.knownHostsFile())));
    } catch (JSchException error) {
      throw new GitException(login.knownHostsFile() + " is not in the format of known_hosts");
    }
    try {
      client.addIdentity("key", CredentialFiles.lines(login.keyFile()), null, null);
    } catch (JSchException error) {
      throw new GitException(login.keyFile() + " does not hold a private SSH key");
    }
    if (client.getIdentityRepository().getIdentities().get(0).isEncrypted()) {
      throw new GitException(login.keyFile() + " has a passphrase; use a key without one");
    }
  }

  @Override
  public RemoteSession getSession(
      URIish uri, @Nullable CredentialsProvider unused, FS fs, int timeoutMillis)
      throws TransportException {
    try {
      Session session =
          client.getSession(
              requireNonNullElse(uri.getUser(), "git"),
              uri.getHost(),
              uri.getPort() > 0 ? uri.getPort() : 22);
      session.setConfig("StrictHostKeyChecking", "yes");
      session.setConfig("PreferredAuthentications", "publickey");
      session.setDaemonThread(true);
      session.setTimeout(stepMillis());
      session.connect(stepMillis());
      return new Connected(session);
    } catch (JSchException error) {
      throw new TransportException(uri, "SSH failed", explained(error));
    }
  }

  private int stepMillis() {
    return (int) limits.step().toMillis();
  }

  private Exception explained(JSchException error) {
    if (error instanceof JSchHostKeyException) {
      String how = error instanceof JSchChangedHostKeyException ? "another" : "no valid";
      return new GitException(login.knownHostsFile() + " has " + how + " key for this host");
    }
    return String.valueOf(error.getMessage()).startsWith("Auth ")
        ? new GitException("the server refused the key in " + login.keyFile())
        : error;
  }

  @Override
  public String getType() {
    return "jsch";
  }

  private final class Connected implements RemoteSession2 {
    private final Session session;

    Connected(Session session) {
      this.session = session;
    }

    @Override
    public Process exec(String command, int timeoutSeconds) throws IOException {
      return exec(command, Map.of(), timeoutSeconds);
    }

    @Override
    public Process exec(String command, @Nullable Map<String, String> variables, int timeoutSeconds)
        throws IOException {
      try {
        ChannelExec channel = (ChannelExec) session.openChannel("exec");
        channel.setCommand(command);
        if (variables != null) {
          variables.forEach(channel::setEnv);
        }
        Process process =
            new RemoteCommand(
                channel,
                new LimitedStream(channel.getInputStream(), limits, deadline),
                channel.getOutputStream(),
                new LimitedStream(channel.getErrStream(), limits, deadline));
        channel.connect(stepMillis());
        return process;
      } catch (JSchException error) {
        throw new IOException(error.getMessage(), error);
      }
    }

    @Override
    public void disconnect() {
      session.disconnect();
    }
  }

  /** The form in which JGit wants a command on the server. */
  private static final class RemoteCommand extends Process {
    private final ChannelExec channel;
    private final InputStream output;
    private final OutputStream input;
    private final InputStream errors;

    RemoteCommand(ChannelExec channel, InputStream output, OutputStream input, InputStream errors) {
      this.channel = channel;
      this.output = output;
      this.input = input;
      this.errors = errors;
    }

    @Override
    public InputStream getInputStream() {
      return output;
    }

    @Override
    public OutputStream getOutputStream() {
      return input;
    }

    @Override
    public InputStream getErrorStream() {
      return errors;
    }

    /** JGit asks only once the command has failed, so there is nothing to wait for. */
    @Override
    public int waitFor() {
      return exitValue();
    }

    @Override
    public int exitValue() {
      return channel.getExitStatus();
    }

    @Override
    public void destroy() {
      channel.disconnect();
    }
  }
}
