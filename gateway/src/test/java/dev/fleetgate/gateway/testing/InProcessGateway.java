package dev.fleetgate.gateway.testing;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import dev.fleetgate.gateway.server.Gateway;
import dev.fleetgate.gateway.support.CannotRunException;
import org.slf4j.LoggerFactory;

/**
 * A gateway in the test's JVM, which starts in a fraction of the time that a {@link Jar} takes. A
 * test needs the jar only to kill it, limit its heap, or read its output as a user would. Run one
 * at a time, as it takes over the JVM's log.
 */
public final class InProcessGateway implements AutoCloseable {
  private static final Logger ROOT = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  private static final Logger OWN = (Logger) LoggerFactory.getLogger("dev.fleetgate");

  private final Level earlierLevel = OWN.getLevel();
  private final StringBuffer log = new StringBuffer();
  private final AppenderBase<ILoggingEvent> recorder =
      new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
          log.append(event.getFormattedMessage() + " " + event.getKeyValuePairs() + "\n");
        }
      };
  private final Gateway gateway;

  /** Serves the workspace's {@code fleetgate.yaml}. */
  public InProcessGateway(Workspace workspace) {
    startRecording();
    try {
      gateway = Gateway.start(workspace.config());
    } catch (CannotRunException | RuntimeException error) {
      stopRecording();
      throw new AssertionError("the gateway did not start:\n" + log, error);
    }
  }

  /** Waits until the gateway is ready. */
  public Endpoint endpoint() {
    return Endpoint.of(gateway).whenReady();
  }

  /** The messages and fields that {@code serve} would have logged. */
  public String log() {
    return log.toString();
  }

  @Override
  public void close() {
    try {
      gateway.close();
    } finally {
      stopRecording();
    }
  }

  private void startRecording() {
    recorder.start();
    ROOT.addAppender(recorder);
    OWN.addAppender(recorder);
    // The build's output has no use for a line about each denial.
    OWN.setAdditive(false);
    OWN.setLevel(Level.INFO);
  }

  private void stopRecording() {
    OWN.setLevel(earlierLevel);
    OWN.setAdditive(true);
    OWN.detachAppender(recorder);
    ROOT.detachAppender(recorder);
  }
}
