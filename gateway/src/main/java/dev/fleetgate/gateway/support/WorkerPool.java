package dev.fleetgate.gateway.support;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Threads for work that is too heavy for an event loop. Clusters take turns, and none gets them
 * all.
 */
public final class WorkerPool implements AutoCloseable {
  private final ExecutorService threads;
  private final int share;

  public WorkerPool(String name, int size) {
    this(name, size, Math.max(1, size / 2));
  }

  /** One lane may have {@code share} of the threads. */
  public WorkerPool(String name, int size, int share) {
    this.threads = Threads.pool(name, size);
    this.share = share;
  }

  /** How many of the threads one cluster can have. */
  public int share() {
    return share;
  }

  /** A queue for one cluster. It is full when {@code capacity} of its jobs wait. */
  public Lane lane(int capacity) {
    return new Lane(capacity);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  /**
   * Has at most {@code share} jobs in the pool's executor, which keeps its queue bounded. Its own
   * jobs wait in groups, which take turns.
   */
  public final class Lane {
    private final int capacity;

    /** In the order of their turns. None is empty. */
    private final Map<String, Deque<Runnable>> groups = new LinkedHashMap<>();

    private int waiting;
    private int submitted;

    private Lane(int capacity) {
      this.capacity = capacity;
    }

    /** Runs the job, and completes on {@code context}. Null if the lane is full. */
    public <T> @Nullable Future<T> submit(Context context, Callable<T> job) {
      return submit(context, "", job);
    }

    /** So that one group cannot shut the others out, each may have a job waiting in a full lane. */
    public <T> @Nullable Future<T> submit(Context context, String group, Callable<T> job) {
      Promise<T> result = Promise.promise();
      return offer(group, () -> run(job, context, result)) ? result.future() : null;
    }

    private <T> void run(Callable<T> job, Context context, Promise<T> result) {
      try {
        T value = job.call();
        context.runOnContext(unused -> result.complete(value));
      } catch (Throwable error) {
        context.runOnContext(unused -> result.fail(error));
      }
    }

    private synchronized boolean offer(String group, Runnable job) {
      if (waiting >= (groups.containsKey(group) ? capacity : 2L * capacity)) {
        return false;
      }
      groups.computeIfAbsent(group, unused -> new ArrayDeque<>()).add(job);
      waiting++;
      if (submitted < share) {
        submitted++;
        submitNext();
      }
      return true;
    }

    private Runnable takeNext() {
      String group = groups.keySet().iterator().next();
      Deque<Runnable> jobs = requireNonNull(groups.remove(group));
      Runnable job = jobs.remove();
      if (!jobs.isEmpty()) {
        groups.put(group, jobs);
      }
      waiting--;
      return job;
    }

    private synchronized void submitNext() {
      if (waiting == 0) {
        submitted--;
        return;
      }
      Runnable job = takeNext();
      try {
        threads.execute(
            () -> {
              try {
                job.run();
              } finally {
                submitNext();
              }
            });
      } catch (RejectedExecutionException closed) {
        submitted--;
      }
    }
  }
}
