package dev.fleetgate.gateway.cli;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.registration.nativepolicies.NativeInstaller;
import dev.fleetgate.gateway.registration.nativepolicies.NativeReconciler;
import dev.fleetgate.gateway.registration.nativepolicies.NativeStatus;
import dev.fleetgate.gateway.registration.webhooks.InstalledWebhooks;
import dev.fleetgate.gateway.registration.webhooks.OwnershipCheck;
import dev.fleetgate.gateway.registration.webhooks.Registration;
import dev.fleetgate.gateway.registration.webhooks.RegistrationStatus;
import dev.fleetgate.gateway.registration.webhooks.UrlSecrets;
import dev.fleetgate.gateway.registration.webhooks.WebhookInstaller;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.ClusterApi;
import io.vertx.core.Future;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The part of a {@link RegisterJob} that concerns native policies. */
record NativeSteps(
    RegisterJob job, Supplier<ClusterApi<Value>> api, ClusterTask task, OwnershipCheck check) {

  /** The webhooks that suit what the cluster enforces now, and the objects that it should hold. */
  record Printed(Registration registration, List<MapValue> objects) {
    /** In one list, so that pruning removes the objects once they are no longer printed. */
    List<MapValue> after(Registration webhooks) {
      return Stream.concat(webhooks.objects().stream(), objects.stream()).toList();
    }
  }

  Printed print(CompiledConfig.ClusterPolicies policies, Registration wanted)
      throws CannotRunException {
    if (!job.cluster.webhook().nativePolicies()) {
      return new Printed(wanted, List.of());
    }
    NativeReconciler reconciler = new NativeReconciler();
    Registration suited =
        run(reconciler, policies, wanted, NativeReconciler.Access.PROBE, Future::succeededFuture);
    NativeStatus status = reconciler.status();
    // Printing fewer objects than are wanted would have a GitOps tool prune the others.
    List<MapValue> objects =
        reconciler.manifests().orElseThrow(() -> new CannotRunException(status.detail()));
    if (status.state() == NativeStatus.State.FAILED) {
      job.remarks.add("warning: " + status.detail());
    }
    if (!reconciler.coversAll()) {
      job.remarks.add(
          "some native policies were not seen to act yet, so their requests still fail closed;"
              + " apply these objects, and then run this again");
    }
    return new Printed(suited, objects);
  }

  /**
   * Writes the webhooks and the native policies in turn, and returns the final webhooks.
   *
   * @param secret the path secret of the first write
   */
  InstalledWebhooks apply(
      CompiledConfig.ClusterPolicies policies, Registration wanted, String secret)
      throws CannotRunException {
    WebhookInstaller installer = new WebhookInstaller(api.get(), job.cluster.name(), check);
    NativeReconciler reconciler = new NativeReconciler();
    AtomicBoolean first = new AtomicBoolean(true);
    Function<Registration, Future<InstalledWebhooks>> register =
        next ->
            first.getAndSet(false)
                ? installer.apply(task.vertx(), next.withSecret(secret))
                : InstalledWebhooks.read(api.get()).compose(now -> update(installer, now, next));
    AtomicReference<Registration> last = new AtomicReference<>(wanted);
    InstalledWebhooks now =
        run(
            reconciler,
            policies,
            wanted,
            NativeReconciler.Access.WRITE,
            next -> {
              last.set(next);
              return register.apply(next);
            });
    if (!now.suspended()) {
      job.summarize(requireNonNull(last.get()), policies);
    }
    NativeStatus status = reconciler.status();
    switch (status.state()) {
      case OFF -> {}
      case IN_STEP -> job.changes.add(status.summary());
      case DRIFTED, SUSPENDED ->
          job.remarks.add("the native policies are not changed during a suspension");
      case PENDING, FAILED, UNKNOWN -> {
        job.failed = true;
        job.remarks.add("error: native policies: " + status.detail());
      }
    }
    return now;
  }

  /** A running gateway may have rotated the path secret since the last write. */
  private Future<InstalledWebhooks> update(
      WebhookInstaller installer, InstalledWebhooks found, Registration wanted) {
    if (found.compare(wanted).state() == RegistrationStatus.State.IN_STEP) {
      return Future.succeededFuture(found);
    }
    return installer.apply(
        task.vertx(),
        UrlSecrets.isRotated(job.cluster) ? UrlSecrets.withCurrentOrNext(wanted, found) : wanted);
  }

  private <T> T run(
      NativeReconciler reconciler,
      CompiledConfig.ClusterPolicies policies,
      Registration wanted,
      NativeReconciler.Access access,
      Function<Registration, Future<T>> register)
      throws CannotRunException {
    NativeInstaller installer = installer();
    InstalledWebhooks found = ClusterTask.await(InstalledWebhooks.read(installer.api()));
    NativeReconciler.Round first =
        new NativeReconciler.Round(installer, policies, wanted, found, access);
    return ClusterTask.await(reconciler.runToEnd(task.vertx(), first, register));
  }

  /** Call it after the webhooks were suspended. Returns a line on what is enforced now. */
  String suspend(boolean withNative) throws CannotRunException {
    InstalledWebhooks found = webhooks();
    if (withNative) {
      int count = ClusterTask.await(installer().setSuspended(found, true));
      job.changes.add("native policies suspended: " + count);
    } else if (found.nativeDigests().isPresent()) {
      return "suspended; only native policies are enforced until --resume, and --with-native"
          + " suspends those too";
    }
    return "suspended; no policy is enforced until --resume";
  }

  /** Call it before the webhooks are resumed, as they may rely on the native policies. */
  void resume() throws CannotRunException {
    InstalledWebhooks found = webhooks();
    int count = change(found, installer -> installer.setSuspended(found, false));
    if (count > 0) {
      job.changes.add("native policies resumed: " + count);
      ClusterTask.await(task.vertx().timer(NativeReconciler.LOAD_TIME.toMillis()));
    }
  }

  void remove(InstalledWebhooks before) throws CannotRunException {
    int count = change(before, installer -> installer.remove(before));
    if (count > 0) {
      job.changes.add("native objects removed: " + count);
    }
  }

  /** Webhooks that were deleted by hand no longer tell whether there are native objects. */
  private int change(InstalledWebhooks found, Function<NativeInstaller, Future<Integer>> step)
      throws CannotRunException {
    if (found.isEmpty()
        ? job.cluster.webhook().nativePolicies()
        : found.nativeDigests().isPresent()) {
      return ClusterTask.await(step.apply(installer()));
    }
    return found.isEmpty() ? ClusterTask.await(step.apply(installer()).otherwise(0)) : 0;
  }

  private NativeInstaller installer() {
    return new NativeInstaller(api.get(), job.cluster.name(), check);
  }

  private InstalledWebhooks webhooks() throws CannotRunException {
    return ClusterTask.await(InstalledWebhooks.read(api.get()));
  }
}
