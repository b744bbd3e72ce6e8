package dev.fleetgate.gateway.image.sigstore;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.facts.FactProvider;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.sigstore.trust.ProtoJson;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoots;
import dev.fleetgate.gateway.image.sigstore.verify.Services;
import dev.fleetgate.gateway.support.Futures;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.signature.ImageVerification;
import dev.fleetgate.policies.spi.signature.Signer;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verification;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One cluster's verifications: finds the key and the trusted roots, and then asks the registry. */
final class VerificationProvider implements FactProvider<ImageVerification> {
  private final FactRouter clusterFacts;
  private final TrustedRoots roots;
  private final FactProvider<ResolvedVerification> answers;
  private final FactProvider<ResolvedVerification> recentAnswers;

  /** The two providers share one cache, but the second takes only recent answers from it. */
  VerificationProvider(
      FactRouter clusterFacts,
      TrustedRoots roots,
      FactProvider<ResolvedVerification> answers,
      FactProvider<ResolvedVerification> recentAnswers) {
    this.clusterFacts = clusterFacts;
    this.roots = roots;
    this.answers = answers;
    this.recentAnswers = recentAnswers;
  }

  @Override
  public @Nullable Fact cached(ImageVerification key, Steps steps) {
    Signer signer = key.verifier().signer();
    if (signer instanceof Signer.SecretKey secret) {
      signer =
          clusterFacts.cached(named(secret), steps) instanceof Fact.Found found
              ? keyIn(secret, found.value())
              : null;
    }
    if (signer == null) {
      return null;
    }
    Map<TrustSource, TrustedRoot> known = new LinkedHashMap<>();
    for (TrustSource source : followed(key)) {
      TrustedRoot root = roots.current(source);
      if (root == null) {
        return null;
      }
      known.put(source, root);
    }
    return cached(new ResolvedVerification(key, signer, known), steps);
  }

  /**
   * A list that a policy's condition refuses is a success here, and a new item must not go unseen
   * for as long as those are kept. So an older answer serves while it is renewed.
   */
  private @Nullable Fact cached(ResolvedVerification key, Steps steps) {
    if (!key.key().verifier().claim().wantsAll()) {
      return answers.cached(key, steps);
    }
    Fact recent = recentAnswers.cached(key, steps);
    Fact kept = recent == null ? answers.cached(key, steps) : recent;
    if (recent == null && kept != null) {
      recentAnswers.fetchInBackground(key, System.nanoTime());
    }
    return kept;
  }

  @Override
  public Future<Lookup<Value>> fetch(ImageVerification key, long arrival) {
    return resolve(
        key,
        arrival,
        resolved -> answers.fetch(resolved, arrival).onSuccess(answer -> renew(resolved, answer)));
  }

  @Override
  public Future<Lookup<Value>> fetchInBackground(ImageVerification key, long arrival) {
    return resolve(
        key,
        arrival,
        resolved ->
            answers
                .fetchInBackground(resolved, arrival)
                .onSuccess(answer -> renew(resolved, answer)));
  }

  @Override
  public Object failureGroup(ImageVerification key) {
    return key.registries();
  }

  /** A lookup can be answered from the cache too, as when its Secret was not at hand. */
  private void renew(ResolvedVerification key, Lookup<Value> answer) {
    if (answer instanceof Lookup.Found && key.key().verifier().claim().wantsAll()) {
      recentAnswers.fetchInBackground(key, System.nanoTime());
    }
  }

  private Future<Lookup<Value>> resolve(
      ImageVerification key,
      long arrival,
      Function<ResolvedVerification, Future<Lookup<Value>>> then) {
    if (!(key.verifier().signer() instanceof Signer.SecretKey secret)) {
      return withRoots(key, key.verifier().signer(), then);
    }
    String name = "the Secret " + secret.namespace() + "/" + secret.name();
    return clusterFacts
        .lookUp(named(secret), arrival)
        .compose(
            lookup -> {
              if (lookup instanceof Lookup.Unavailable<Value> failed) {
                return Future.succeededFuture(
                    new Lookup.Unavailable<>(
                        "cannot read " + name + ": " + failed.cause(),
                        failed.retryAfter(),
                        failed.forbidden()));
              }
              if (!(lookup instanceof Lookup.Found<Value> found)) {
                return rejected(name + ", which should hold the key, does not exist");
              }
              Signer signer = keyIn(secret, found.value());
              String entry = secret.entry();
              return signer == null
                  ? rejected(
                      name
                          + (entry.isEmpty() ? " must have exactly one entry" : " has no " + entry))
                  : withRoots(key, signer, then);
            });
  }

  private Future<Lookup<Value>> withRoots(
      ImageVerification key,
      Signer signer,
      Function<ResolvedVerification, Future<Lookup<Value>>> then) {
    Map<TrustSource, TrustedRoot> known = new LinkedHashMap<>();
    return Futures.inSequence(
            followed(key), source -> roots.get(source).map(root -> known.put(source, root)))
        .compose(
            unused -> then.apply(new ResolvedVerification(key, signer, known)),
            error ->
                error instanceof RemoteFailure failure
                    ? Future.succeededFuture(failure.toLookup())
                    : Future.failedFuture(error));
  }

  private static List<TrustSource> followed(ImageVerification key) {
    List<TrustSource> sources = Services.sources(key.verifier());
    sources.removeIf(source -> !TrustedRoots.follows(source));
    return sources;
  }

  private static FactKey named(Signer.SecretKey secret) {
    return new FactKey.Named(ObjectType.SECRET, secret.namespace(), secret.name());
  }

  private static @Nullable Signer keyIn(Signer.SecretKey wanted, Value secret) {
    Value entry =
        wanted.entry().isEmpty() && secret.at("data") instanceof MapValue data && data.size() == 1
            ? data.valueAt(0)
            : secret.at("data").at(wanted.entry());
    return entry.isNull() ? null : new Signer.Key(new String(ProtoJson.bytes(entry), UTF_8));
  }

  private static Future<Lookup<Value>> rejected(String reason) {
    return Future.succeededFuture(new Lookup.Found<>(Verification.rejected(reason).value()));
  }
}
