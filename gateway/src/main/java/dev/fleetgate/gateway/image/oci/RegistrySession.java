package dev.fleetgate.gateway.image.oci;

import dev.fleetgate.gateway.image.http.HttpAnswer;
import dev.fleetgate.gateway.image.http.HttpCall;
import dev.fleetgate.gateway.image.http.HttpSession;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.http.RemoteFailure.Reason;
import dev.fleetgate.gateway.image.login.PullSecrets;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.image.ImageReference;
import io.vertx.core.Future;
import io.vertx.core.http.HttpMethod;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The pull side of the OCI distribution API, for one lookup. */
final class RegistrySession implements RegistryClient {
  private static final int MANIFEST_MEBIBYTES = 4;
  private static final int BLOB_MEBIBYTES = 16;
  private static final int MAX_PAGES = 32;

  private static final String INDEX = "application/vnd.oci.image.index.v1+json";
  private static final String MANIFESTS =
      String.join(
          ", ",
          INDEX,
          "application/vnd.oci.image.manifest.v1+json",
          "application/vnd.docker.distribution.manifest.list.v2+json",
          "application/vnd.docker.distribution.manifest.v2+json");

  /** How registries say that they lack a method or a route. */
  private static final Set<Integer> UNSUPPORTED = Set.of(400, 405, 406, 501);

  private static final Pattern NEXT_PAGE =
      Pattern.compile("<([^<>]*+)>[^<]*?;\\s*+rel=\"?next\\b", Pattern.CASE_INSENSITIVE);

  private final HttpSession http;
  private final RegistryTokens tokens;
  private final ContentReader contents;
  private final PullSecrets secrets;
  private final boolean insecure;

  /** For each registry, the first endpoint that has not failed in this lookup. */
  private final Map<String, Integer> working = new ConcurrentHashMap<>();

  RegistrySession(
      HttpSession http,
      RegistryTokens tokens,
      ContentReader contents,
      PullSecrets secrets,
      boolean insecure) {
    this.http = http;
    this.tokens = tokens;
    this.contents = contents;
    this.secrets = secrets;
    this.insecure = insecure;
  }

  /** A HEAD, as container runtimes send, which Docker Hub does not count as a pull. */
  @Override
  public Future<Optional<String>> digest(ImageReference image) {
    return atAnyEndpoint(
        image,
        endpoint ->
            send(manifestCall(HttpMethod.HEAD, endpoint, image), endpoint)
                .compose(
                    answer -> {
                      String stated = ContentReader.statedDigest(answer);
                      return UNSUPPORTED.contains(answer.status())
                              || (answer.status() == 200 && stated.isEmpty())
                          ? manifestAt(endpoint, image).map(found -> found.map(OciManifest::digest))
                          : ifFound(answer, unused -> Future.succeededFuture(stated));
                    }));
  }

  @Override
  public Future<Optional<OciManifest>> manifest(ImageReference image) {
    return atAnyEndpoint(image, endpoint -> manifestAt(endpoint, image));
  }

  @Override
  public Future<Optional<byte[]>> blob(ImageReference repository, OciDescriptor blob) {
    return blob(repository, blob, answer -> contents.blob(answer, blob.digest()));
  }

  @Override
  public Future<Optional<MapValue>> jsonBlob(ImageReference repository, OciDescriptor blob) {
    return blob(repository, blob, answer -> contents.json(answer, blob.digest(), http));
  }

  @Override
  public Future<List<OciDescriptor>> referrers(ImageReference subject) {
    return atAnyEndpoint(
        subject,
        endpoint -> {
          URI url = endpoint.url("referrers/" + subject.digest());
          HttpCall call = HttpCall.of(HttpMethod.GET, url, INDEX, MANIFEST_MEBIBYTES);
          return send(call, endpoint)
              .compose(
                  answer ->
                      lacksReferrers(answer)
                          ? referrersByTag(endpoint, subject)
                          : pages(answer, call, endpoint, new ArrayList<>(), 1));
        });
  }

  @Override
  public void reserve(long bytes) {
    http.reserve(bytes);
  }

  private <T> Future<Optional<T>> blob(
      ImageReference repository, OciDescriptor blob, Function<HttpAnswer, Future<T>> reader) {
    if (!ImageReference.isDigest(blob.digest())) {
      return Future.failedFuture(new RemoteFailure(Reason.CORRUPT, "a blob's digest is malformed"));
    }
    if (blob.size() > BLOB_MEBIBYTES << 20) {
      return Future.failedFuture(
          new RemoteFailure(
              Reason.TOO_LARGE,
              "a blob in " + repository.registry() + " is above " + BLOB_MEBIBYTES + " MiB"));
    }
    return atAnyEndpoint(
        repository,
        endpoint -> {
          URI url = endpoint.url("blobs/" + blob.digest());
          return send(HttpCall.of(HttpMethod.GET, url, "*/*", BLOB_MEBIBYTES), endpoint)
              .compose(answer -> ifFound(answer, reader));
        });
  }

  private Future<Optional<OciManifest>> manifestAt(
      RepositoryEndpoint endpoint, ImageReference image) {
    return send(manifestCall(HttpMethod.GET, endpoint, image), endpoint)
        .compose(
            answer -> ifFound(answer, found -> contents.manifest(found, image.digest(), http)));
  }

  private static HttpCall manifestCall(
      HttpMethod method, RepositoryEndpoint endpoint, ImageReference image) {
    URI url = endpoint.url("manifests/" + image.identifier());
    return HttpCall.of(method, url, MANIFESTS, MANIFEST_MEBIBYTES);
  }

  private static boolean lacksReferrers(HttpAnswer answer) {
    return answer.status() == 404
        || UNSUPPORTED.contains(answer.status())
        || (answer.status() == 200 && !answer.header("Content-Type").contains("json"));
  }

  private Future<List<OciDescriptor>> referrersByTag(
      RepositoryEndpoint endpoint, ImageReference subject) {
    // The specification keeps 64 digits of a longer digest.
    String tag = subject.digest().replace(':', '-').substring(0, "sha256-".length() + 64);
    return manifestAt(endpoint, subject.withTag(tag))
        .map(index -> index.map(OciManifest::manifests).orElse(List.of()));
  }

  private Future<List<OciDescriptor>> pages(
      HttpAnswer page,
      HttpCall call,
      RepositoryEndpoint endpoint,
      List<OciDescriptor> all,
      int number) {
    if (page.status() != 200) {
      throw page.unexpected();
    }
    Matcher next = NEXT_PAGE.matcher(String.join(", ", page.headers().getAll("Link")));
    return contents
        .index(page, http)
        .compose(
            index -> {
              all.addAll(index.manifests());
              if (!next.find()) {
                return Future.succeededFuture(all);
              }
              if (number == MAX_PAGES) {
                throw new RemoteFailure(
                    Reason.TOO_LARGE, "the referrers take more than " + MAX_PAGES + " pages");
              }
              return send(call.at(HttpSession.onward(page.url(), next.group(1))), endpoint)
                  .compose(later -> pages(later, call, endpoint, all, number + 1));
            });
  }

  private Future<HttpAnswer> send(HttpCall call, RepositoryEndpoint endpoint) {
    return tokens.send(call, endpoint, http, secrets);
  }

  private static <T> Future<Optional<T>> ifFound(
      HttpAnswer answer, Function<HttpAnswer, Future<T>> reader) {
    return switch (answer.status()) {
      case 200 -> reader.apply(answer).map(Optional::of);
      case 404 -> Future.succeededFuture(Optional.empty());
      default -> Future.failedFuture(answer.unexpected());
    };
  }

  /** Goes on to the next endpoint after a failure. A 404 is an answer. */
  private <T> Future<T> atAnyEndpoint(
      ImageReference image, Function<RepositoryEndpoint, Future<T>> read) {
    List<RepositoryEndpoint> endpoints =
        RepositoryEndpoint.of(image, http.caller().settings(), insecure);
    return from(working.getOrDefault(image.registry(), 0), endpoints, image.registry(), read);
  }

  private <T> Future<T> from(
      int position,
      List<RepositoryEndpoint> endpoints,
      String registry,
      Function<RepositoryEndpoint, Future<T>> read) {
    return Future.succeededFuture(endpoints.get(position))
        .compose(read)
        .recover(
            error -> {
              int next = position + 1;
              if (!(error instanceof RemoteFailure failure)
                  || next == endpoints.size()
                  || (endpoints.get(next).transport() == RepositoryEndpoint.Transport.DOWNGRADED
                      && failure.reason() != Reason.UNREACHABLE)) {
                return Future.failedFuture(error);
              }
              working.merge(registry, next, Math::max);
              return from(next, endpoints, registry, read)
                  .recover(later -> Future.failedFuture(failure.followedBy(later)));
            });
  }
}
