package dev.fleetgate.gateway.image.oci;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.image.http.HttpAnswer;
import dev.fleetgate.gateway.image.http.HttpSession;
import dev.fleetgate.gateway.image.http.Origin;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.support.WorkerPool;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.ParsedSize;
import dev.fleetgate.policies.spi.image.ImageReference;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;

/** Checks and parses what registries send, off the event loops. */
record ContentReader(Vertx vertx, WorkerPool.Lane workers) {
  <T> Future<T> onWorker(Callable<T> job) {
    return RemoteFailure.unlessFull(workers.submit(vertx.getOrCreateContext(), job));
  }

  Future<byte[]> blob(HttpAnswer answer, String digest) {
    return onWorker(() -> checked(answer, digest));
  }

  Future<MapValue> json(HttpAnswer answer, HttpSession session) {
    return onWorker(() -> parse(answer.body().getBytes(), answer, session));
  }

  Future<MapValue> json(HttpAnswer answer, String digest, HttpSession session) {
    return onWorker(() -> parse(checked(answer, digest), answer, session));
  }

  /** Without a digest that was asked for, it is held to the one that the answer states. */
  Future<OciManifest> manifest(HttpAnswer answer, String asked, HttpSession session) {
    return onWorker(
        () -> {
          String digest = asked.isEmpty() ? statedDigest(answer) : asked;
          byte[] bytes = digest.isEmpty() ? answer.body().getBytes() : checked(answer, digest);
          return manifest(bytes, digest, answer, session);
        });
  }

  /** A page of referrers, which the registry makes up and so has no digest to be held to. */
  Future<OciManifest> index(HttpAnswer answer, HttpSession session) {
    return onWorker(() -> manifest(answer.body().getBytes(), "", answer, session));
  }

  private static OciManifest manifest(
      byte[] bytes, String digest, HttpAnswer answer, HttpSession session) {
    OciManifest manifest =
        new OciManifest(
            digest.isEmpty() ? digestOf(bytes, "sha256") : digest, parse(bytes, answer, session));
    if (!Stream.of(manifest.layers(), manifest.manifests(), manifest.config().stream().toList())
        .flatMap(List::stream)
        .allMatch(descriptor -> ImageReference.isDigest(descriptor.digest()))) {
      throw corrupt(answer, "a manifest with a malformed digest");
    }
    return manifest;
  }

  /** Empty if it states none. */
  static String statedDigest(HttpAnswer answer) {
    String stated = answer.header("Docker-Content-Digest");
    return ImageReference.isDigest(stated) ? stated : "";
  }

  private static byte[] checked(HttpAnswer answer, String digest) {
    byte[] bytes = answer.body().getBytes();
    if (!digestOf(bytes, digest.substring(0, digest.indexOf(':'))).equals(digest)) {
      throw new RemoteFailure(
          RemoteFailure.Reason.MISMATCH,
          Origin.of(answer.url()) + " sent content that does not match its digest");
    }
    return bytes;
  }

  private static String digestOf(byte[] bytes, String algorithm) {
    HashFunction hash =
        switch (algorithm) {
          case "sha384" -> Hashing.sha384();
          case "sha512" -> Hashing.sha512();
          default -> Hashing.sha256();
        };
    return algorithm + ":" + hash.hashBytes(bytes);
  }

  private static MapValue parse(byte[] bytes, HttpAnswer answer, HttpSession session) {
    session.reserve(ParsedSize.of(bytes).kept());
    try {
      if (Json.parse(bytes) instanceof MapValue object) {
        return object;
      }
    } catch (JacksonException ignored) {
      // Its message quotes the input, which may be a token.
    }
    throw corrupt(answer, "no JSON object where one is due");
  }

  static RemoteFailure corrupt(HttpAnswer answer, String what) {
    return new RemoteFailure(
        RemoteFailure.Reason.CORRUPT, Origin.of(answer.url()) + " sent " + what);
  }
}
