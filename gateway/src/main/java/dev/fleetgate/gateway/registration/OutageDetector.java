package dev.fleetgate.gateway.registration;

import com.google.common.collect.Range;
import dev.fleetgate.gateway.registration.webhooks.InstalledWebhooks;
import dev.fleetgate.gateway.registration.webhooks.RegistrationException;
import dev.fleetgate.registry.ApiException;
import dev.fleetgate.registry.CacheStatus;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Notices the end of a time in which one cluster may have admitted requests without the gateway.
 * Thread-safe.
 */
final class OutageDetector {
  /** A suspension and its end, which may both fall between two reads. */
  private static final int CHANGES_OF_A_SUSPENSION = 2;

  private InstalledWebhooks.Version last = InstalledWebhooks.Version.NONE;
  private boolean cachesDown;
  private boolean interrupted;
  private boolean ended;
  private boolean suspended;
  private boolean absent;
  private boolean unanswered;
  private Instant lastRead = Instant.now();
  private @Nullable Range<Instant> unseenChange;

  /** The caches notice a lost connection sooner than the reads of the registration do. */
  synchronized void observe(List<CacheStatus> caches) {
    boolean down = caches.stream().anyMatch(each -> each.state() == CacheStatus.State.UNREACHABLE);
    ended |= cachesDown && !down;
    cachesDown = down;
  }

  synchronized void readFailed(Throwable cause) {
    unanswered = RegistrationException.is(cause, ApiException.Reason.NO_ANSWER);
    interrupted |= unanswered;
  }

  synchronized void read(InstalledWebhooks found) {
    InstalledWebhooks.Version now = found.version();
    boolean changed =
        !last.equals(InstalledWebhooks.Version.NONE)
            && (!now.uid().equals(last.uid())
                || now.generation() - last.generation() >= CHANGES_OF_A_SUSPENSION);
    interrupted |= changed;
    // A suspension that a read has seen is known without this. A deletion is not, as the leader
    // repairs it before its status shows it.
    if (changed && !suspended && !found.suspended() && !(absent && found.isEmpty())) {
      noteUnseenChange();
    }
    unanswered = false;
    written(found);
  }

  /** The gateway's own changes are no interruption. */
  synchronized void written(InstalledWebhooks found) {
    if (absent && !found.isEmpty() && wasRegistered()) {
      noteUnseenChange();
    }
    absent = found.isEmpty();
    lastRead = Instant.now();
    suspended = found.suspended();
    boolean deleted = found.isEmpty() && !last.equals(InstalledWebhooks.Version.NONE);
    if (found.suspended() || deleted) {
      interrupted = true;
    } else {
      ended |= interrupted;
      interrupted = false;
    }
    if (!deleted) {
      last = found.version();
    }
  }

  private void noteUnseenChange() {
    Range<Instant> time = Range.encloseAll(List.of(lastRead, Instant.now()));
    unseenChange = unseenChange == null ? time : unseenChange.span(time);
  }

  synchronized boolean wasRegistered() {
    return !last.equals(InstalledWebhooks.Version.NONE);
  }

  synchronized boolean isUnreachable() {
    return cachesDown || unanswered;
  }

  /** The time between two reads in which the webhooks may have been suspended and resumed. */
  synchronized Optional<Range<Instant>> takeUnseenChange() {
    Optional<Range<Instant>> result = Optional.ofNullable(unseenChange);
    unseenChange = null;
    return result;
  }

  /** True once after each outage. */
  synchronized boolean takeEnded() {
    boolean result = ended;
    ended = false;
    return result;
  }
}
