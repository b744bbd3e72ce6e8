package dev.fleetgate.gateway.image.oci;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.facts.OutboundQueue;
import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.image.ImageManifest;
import dev.fleetgate.policies.spi.image.RegistryAccess;
import dev.fleetgate.policies.spi.image.TagDigest;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class RegistrySharingTest extends RegistryFixture {
  private Future<Lookup<Value>> resolveIn(String cluster, TagDigest key) {
    return tags(cluster).fetch(key, System.nanoTime());
  }

  private void awaitCalls(int count) {
    Awaitility.await().pollDelay(Duration.ZERO).until(() -> registry.calls().size() >= count);
  }

  @Test
  void aThousandClustersCostOneLookupWhichOutlivesTheRegistry() {
    ImageManifest key = new ImageManifest(own("app@" + registry.push("app", "")), access());
    registry.hold();
    List<Future<Lookup<Value>>> lookups =
        IntStream.range(0, 1000)
            .mapToObj(i -> manifests("c" + i).fetch(key, System.nanoTime()))
            .toList();
    registry.release();
    lookups.forEach(lookup -> found(await(lookup)));
    assertThat(registry.calls()).hasSize(2);

    registry.close();
    configure("{tagTtl: 1s}");
    assertThat(manifests("new").cached(key, Steps.unlimited())).isInstanceOf(Fact.Found.class);
  }

  @Test
  void aLookupThatNobodyWaitsForFillsTheCache() {
    ImageManifest key = new ImageManifest(own("app@" + registry.push("app", "")), access());
    registry.hold();
    Future<?> request = manifests("a").fetch(key, System.nanoTime()).timeout(Duration.ofMillis(20));
    assertThat(await(request.map(false).otherwise(true))).isTrue();
    registry.release();
    Awaitility.await().until(() -> manifests("a").cached(key, Steps.unlimited()) != null);
  }

  @Test
  void onlyAPolicyThatPinsGetsAnEarlierDigestOfATag() {
    configure("{tagTtl: 1h}");
    String before = registry.push("app", "v1");
    TagDigest pinned = new TagDigest(own("app:v1"), access(), true);
    TagDigest unpinned = new TagDigest(own("app:v1"), access(), false);
    assertThat(found(await(resolveIn("a", pinned))).text()).isEqualTo(before);

    String after = registry.push("app", "v1");
    assertThat(found(await(resolveIn("b", pinned))).text()).isEqualTo(before);
    assertThat(tags("a").cached(unpinned, Steps.unlimited())).isNull();
    assertThat(found(await(resolveIn("a", unpinned))).text()).isEqualTo(after);

    configure("{tagTtl: 0s}");
    String last = registry.push("app", "v1");
    assertThat(found(await(resolveIn("a", pinned))).text()).isEqualTo(last);
  }

  @Test
  void requestsAfterATagHasMovedShareANewLookupAndNotTheRunningOne() {
    String before = registry.push("app", "v1");
    TagDigest key = new TagDigest(own("app:v1"), access(), false);
    registry.hold();
    Future<Lookup<Value>> early = resolveIn("a", key);
    awaitCalls(1);
    String after = registry.push("app", "v1");
    List<Future<Lookup<Value>>> late =
        IntStream.range(0, 50).mapToObj(i -> resolveIn("c" + i, key)).toList();
    registry.release();

    assertThat(found(await(early)).text()).isEqualTo(before);
    assertThat(late).allSatisfy(each -> assertThat(found(await(each)).text()).isEqualTo(after));
    assertThat(registry.calls()).hasSize(2);
  }

  @Test
  void aTenantWithEndlessNamesAtASlowRegistryHoldsUpNobodyElse() {
    TestRegistry fast = closing(new TestRegistry());
    fast.push("app", "v1");
    RegistryAccess tenant =
        new RegistryAccess(
            List.of(NameGlob.parse("shop")),
            Set.of(registry.host(), fast.host()),
            List.of(),
            false);
    int fitting = OutboundQueue.RUNNING_IN_A_LANE + OutboundQueue.WAITING_IN_A_LANE;
    registry.hold();
    List<Future<Lookup<Value>>> flood = new ArrayList<>();
    for (int i = 0; i <= fitting; i++) {
      flood.add(resolveIn("c" + i, new TagDigest(own("app:v" + i), tenant, true)));
    }
    assertThat(cause(flood.get(fitting).result())).startsWith("too many lookups are waiting");
    awaitCalls(OutboundQueue.RUNNING_IN_A_LANE);

    found(digestOf(image(fast.host() + "/app:v1"), tenant));
    Future<Lookup<Value>> fleet = resolveIn("c0", new TagDigest(own("app:v100"), access(), true));
    awaitCalls(OutboundQueue.RUNNING_IN_A_LANE + 1);
    assertThat(lines(registry)).hasSize(9).endsWith("HEAD /v2/app/manifests/v100");
    registry.release();
    assertThat(await(fleet)).isEqualTo(new Lookup.Absent<>());
    assertThat(await(flood.get(fitting - 1))).isEqualTo(new Lookup.Absent<>());
  }

  @Test
  void anAuditWaitsNeitherForALongPauseNorTwiceForASlowFailure() {
    TestRegistry limited = closing(new TestRegistry());
    limited.failWith(429, "60");
    TagDigest throttled =
        new TagDigest(image(limited.host() + "/app"), naming(limited.host()), false);
    assertThat(await(tags("a").fetchInBackground(throttled, System.nanoTime())))
        .isEqualTo(
            new Lookup.Unavailable<>(limited.host() + " answered 429, and is asked again in 60 s"));

    registry.failWith(504, "");
    registry.hold();
    Future<?> slow =
        tags("a")
            .fetchInBackground(new TagDigest(own("app:v1"), access(), false), System.nanoTime());
    await(vertx.timer(Duration.ofMillis(3100)));
    registry.release();
    await(slow);
    registry.recover();
    TagDigest next = new TagDigest(own("app:v2"), access(), false);
    assertThat(cause(await(tags("b").fetchInBackground(next, System.nanoTime())))).endsWith("504");
    assertThat(await(resolveIn("b", next))).isEqualTo(new Lookup.Absent<>());
  }

  @Test
  void auditsShareTagsAndTakeTwoPlacesAtARegistry() {
    registry.push("app", "v0");
    registry.hold();
    List<Future<Lookup<Value>>> audits = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      TagDigest key = new TagDigest(own("app:v" + i), access(), false);
      audits.add(tags("c" + i).fetchInBackground(key, System.nanoTime()));
    }
    awaitCalls(2);
    Future<Lookup<Value>> write = resolveIn("c0", new TagDigest(own("app:new"), access(), false));
    awaitCalls(3);
    assertThat(lines(registry)).hasSize(3).endsWith("HEAD /v2/app/manifests/new");
    registry.release();
    await(Future.join(Future.join(audits), write));

    TagDigest again = new TagDigest(own("app:v0"), access(), false);
    found(await(tags("other").fetchInBackground(again, System.nanoTime())));
    assertThat(registry.calls()).hasSize(5);
  }
}
