package dev.fleetgate.gateway.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class WorkerPoolTest {
  @Test
  void aJobThatThrowsAnErrorFailsItsFuture(Vertx vertx) throws TimeoutException {
    LinkageError fault = new NoClassDefFoundError("missing");
    try (WorkerPool pool = new WorkerPool("test", 2)) {
      Future<Throwable> failed =
          pool.lane(1)
              .submit(
                  vertx.getOrCreateContext(),
                  () -> {
                    throw fault;
                  });
      assertThat(failed.otherwise(error -> error).await(20, TimeUnit.SECONDS)).isSameAs(fault);
    }
  }

  @Test
  void aClusterThatFillsItsLaneLeavesThreadsForOthers(Vertx vertx) throws TimeoutException {
    Context context = vertx.getOrCreateContext();
    CountDownLatch release = new CountDownLatch(1);
    try (WorkerPool pool = new WorkerPool("test", 2)) {
      WorkerPool.Lane flooder = pool.lane(3);
      List<Future<Boolean>> accepted =
          Stream.generate(() -> flooder.submit(context, () -> release.await(30, TimeUnit.SECONDS)))
              .limit(10)
              .filter(Objects::nonNull)
              .toList();
      assertThat(accepted).hasSize(4);
      assertThat(pool.lane(3).submit(context, () -> "served").await(20, TimeUnit.SECONDS))
          .isEqualTo("served");
      release.countDown();
      assertThat(Future.all(accepted).await(20, TimeUnit.SECONDS).<Boolean>list())
          .containsOnly(true);
    }
  }

  @Test
  void aGroupThatFillsALaneDelaysAnotherByOneJob(Vertx vertx) throws TimeoutException {
    Context context = vertx.getOrCreateContext();
    CountDownLatch release = new CountDownLatch(1);
    List<String> order = new CopyOnWriteArrayList<>();
    try (WorkerPool pool = new WorkerPool("test", 2)) {
      WorkerPool.Lane lane = pool.lane(3);
      assertThat(lane.submit(context, () -> release.await(30, TimeUnit.SECONDS))).isNotNull();
      List<Future<Boolean>> accepted =
          Stream.of("flood", "flood", "flood", "flood", "a", "a", "b", "c", "d")
              .map(group -> lane.submit(context, group, () -> order.add(group)))
              .filter(Objects::nonNull)
              .toList();
      release.countDown();
      Future.all(accepted).await(20, TimeUnit.SECONDS);
      assertThat(order).containsExactly("flood", "a", "b", "c", "flood", "flood");
    }
  }
}
