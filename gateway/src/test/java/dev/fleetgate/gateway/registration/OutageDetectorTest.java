package dev.fleetgate.gateway.registration;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.registration.webhooks.InstalledWebhooks;
import dev.fleetgate.gateway.registration.webhooks.WebhookKind;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.ApiException;
import dev.fleetgate.registry.CacheStatus;
import dev.fleetgate.registry.ForwardingApi;
import dev.fleetgate.registry.GroupVersionKind;
import dev.fleetgate.registry.ResourceEndpoint;
import io.vertx.core.Future;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class OutageDetectorTest {
  private static final String SUSPENDED = "{\"name\": \"fleetgate.dev/suspended\"}";

  private final OutageDetector detector = new OutageDetector();

  private static InstalledWebhooks stored(String uid, int generation, String condition) {
    Value object =
        Json.parse(
            """
            {"metadata": {"uid": "%s", "generation": %d}, "webhooks": [{"matchConditions": [%s]}]}"""
                .formatted(uid, generation, condition));
    return InstalledWebhooks.read(
            new ForwardingApi<Value>(() -> Future.failedFuture("only gets are answered")) {
              @Override
              public Future<Optional<Value>> get(
                  ResourceEndpoint resource, String namespace, String name) {
                return Future.succeededFuture(
                    Optional.of(object)
                        .filter(unused -> resource.equals(WebhookKind.VALIDATING.resource())));
              }
            })
        .await();
  }

  private boolean endsWith(InstalledWebhooks read) {
    detector.read(read);
    return detector.takeEnded();
  }

  @Test
  void ordinaryChangesAreNoOutage() {
    assertThat(endsWith(InstalledWebhooks.none())).isFalse();
    detector.written(stored("a", 2, ""));
    detector.written(stored("a", 5, ""));
    detector.readFailed(new ApiException(ApiException.Reason.FORBIDDEN, "no get"));
    assertThat(endsWith(stored("a", 6, ""))).isFalse();
  }

  @Test
  void aSuspensionIsReportedOnceWhenItEndsEvenBetweenTwoReads() {
    assertThat(endsWith(stored("a", 1, ""))).isFalse();
    assertThat(endsWith(stored("a", 2, SUSPENDED))).isFalse();
    assertThat(endsWith(stored("a", 3, ""))).isTrue();
    assertThat(endsWith(stored("a", 3, ""))).isFalse();
    assertThat(endsWith(stored("a", 5, ""))).isTrue();
  }

  @Test
  void aDeletedRegistrationIsReportedWhenItIsBack() {
    assertThat(endsWith(stored("a", 1, ""))).isFalse();
    assertThat(endsWith(InstalledWebhooks.none())).isFalse();
    detector.written(stored("b", 1, ""));
    assertThat(detector.takeEnded()).isTrue();
    assertThat(endsWith(stored("c", 1, ""))).isTrue();
  }

  @Test
  void aDeletionThatTheLeaderRepairsAtOnceIsAnUnseenChange() {
    detector.read(InstalledWebhooks.none());
    detector.written(stored("a", 1, ""));
    assertThat(detector.takeUnseenChange()).isEmpty();

    detector.read(InstalledWebhooks.none());
    assertThat(detector.takeUnseenChange()).isPresent();
    detector.read(InstalledWebhooks.none());
    assertThat(detector.takeUnseenChange()).isEmpty();
    detector.written(stored("b", 1, ""));
    assertThat(detector.takeUnseenChange()).isPresent();
  }

  @Test
  void aClusterIsReportedWhenItAnswersAgain() {
    detector.readFailed(new ApiException(ApiException.Reason.NO_ANSWER, "timed out"));
    assertThat(detector.takeEnded()).isFalse();
    assertThat(endsWith(InstalledWebhooks.none())).isTrue();

    detector.observe(cache(CacheStatus.State.UNREACHABLE));
    assertThat(detector.takeEnded()).isFalse();
    detector.observe(cache(CacheStatus.State.SYNCED));
    assertThat(detector.takeEnded()).isTrue();
  }

  private static List<CacheStatus> cache(CacheStatus.State state) {
    return List.of(new CacheStatus(GroupVersionKind.NAMESPACE, state, 0, ""));
  }
}
