package dev.fleetgate.gateway.testing.sigstore;

import static dev.fleetgate.gateway.testing.sigstore.TestKeys.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.image.sigstore.verify.Layer;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.stream.Stream;

/** A signature or attestation, ready to be stored. */
@SuppressWarnings("ArrayRecordComponent")
public record TestSignature(Layer.Kind kind, byte[] bytes, MapValue annotations) {
  static final String BUNDLE = "application/vnd.dev.sigstore.bundle.v0.3+json";

  private static final String MANIFEST = "application/vnd.oci.image.manifest.v1+json";
  private static final String INDEX = "application/vnd.oci.image.index.v1+json";
  private static final String EMPTY = "application/vnd.oci.empty.v1+json";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public Layer layer() {
    return new Layer(kind, digest(bytes), annotations);
  }

  /**
   * Adds it to those of an image, over plain HTTP and without a login.
   *
   * @param image such as {@code 127.0.0.1:5000/app@sha256:…}; it need not be the one that was
   *     signed
   */
  public void attachTo(String image) {
    String base = "http://" + image.replaceFirst("/", "/v2/").replaceFirst("@.*", "/");
    String digest = image.substring(image.indexOf('@') + 1);
    String tag = base + "manifests/" + digest.replace(':', '-');
    switch (kind) {
      case LEGACY_SIGNATURE ->
          append(base, tag + ".sig", "application/vnd.dev.cosign.simplesigning.v1+json");
      case LEGACY_ATTESTATION ->
          append(base, tag + ".att", "application/vnd.dsse.envelope.v1+json");
      case BUNDLE -> refer(base, digest, BUNDLE, upload(base, BUNDLE, bytes));
    }
  }

  /** Stores a legacy signature as a referrer, as cosign's OCI 1.1 mode does. */
  public void attachAsReferrerTo(String image) {
    String base = "http://" + image.replaceFirst("/", "/v2/").replaceFirst("@.*", "/");
    refer(
        base,
        image.substring(image.indexOf('@') + 1),
        "application/vnd.dev.cosign.artifact.sig.v1+json",
        upload(base, "application/vnd.dev.cosign.simplesigning.v1+json", bytes)
            .with("annotations", annotations));
  }

  private void append(String base, String url, String type) {
    MapValue layer = upload(base, type, bytes).with("annotations", annotations);
    MapValue manifest = manifest(base, "application/vnd.oci.image.config.v1+json");
    send("PUT", url, MANIFEST, Json.bytes(manifest.with("layers", plus(url, "layers", layer))));
  }

  private void refer(String base, String digest, String type, MapValue layer) {
    byte[] manifest =
        Json.bytes(
            manifest(base, EMPTY)
                .with("artifactType", new StringValue(type))
                .with("layers", ListValue.of(layer))
                .with("annotations", kind == Layer.Kind.BUNDLE ? annotations : MapValue.EMPTY)
                .with("subject", descriptor(MANIFEST, digest, 1)));
    HttpResponse<byte[]> stored =
        send("PUT", base + "manifests/" + digest(manifest), MANIFEST, manifest);
    if (stored.headers().firstValue("OCI-Subject").isEmpty()) {
      String url = base + "manifests/" + digest.replace(':', '-');
      MapValue entry =
          descriptor(MANIFEST, digest(manifest), manifest.length)
              .with("artifactType", new StringValue(EMPTY));
      MapValue index = json("{\"schemaVersion\": 2, \"mediaType\": \"%s\"}", INDEX);
      send("PUT", url, INDEX, Json.bytes(index.with("manifests", plus(url, "manifests", entry))));
    }
  }

  private static MapValue manifest(String base, String configType) {
    return json("{\"schemaVersion\": 2, \"mediaType\": \"%s\"}", MANIFEST)
        .with("config", upload(base, configType, "{}".getBytes(UTF_8)));
  }

  private static ListValue plus(String url, String member, Value item) {
    HttpResponse<byte[]> old = send("GET", url, MANIFEST, new byte[0]);
    List<Value> items =
        old.statusCode() == 404 ? List.of() : Json.parse(old.body()).at(member).items();
    return ListValue.copyOf(Stream.concat(items.stream(), Stream.of(item)).toList());
  }

  private static MapValue upload(String base, String type, byte[] blob) {
    String binary = "application/octet-stream";
    String place =
        send("POST", base + "blobs/uploads/", binary, new byte[0])
            .headers()
            .firstValue("Location")
            .orElseThrow();
    String query = (place.contains("?") ? "&" : "?") + "digest=" + digest(blob);
    send("PUT", URI.create(base).resolve(place) + query, binary, blob);
    return descriptor(type, digest(blob), blob.length);
  }

  private static MapValue descriptor(String type, String digest, int size) {
    return MapValue.builder()
        .put("mediaType", type)
        .put("digest", digest)
        .put("size", size)
        .build();
  }

  private static HttpResponse<byte[]> send(String method, String url, String type, byte[] body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url))
            .header("Content-Type", type)
            .header("Accept", MANIFEST + "," + INDEX)
            .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    HttpResponse<byte[]> response =
        TestKeys.unchecked(() -> HTTP.send(request, HttpResponse.BodyHandlers.ofByteArray()));
    if (response.statusCode() >= 300 && !(method.equals("GET") && response.statusCode() == 404)) {
      throw new IllegalStateException(method + " " + url + ": " + response.statusCode());
    }
    return response;
  }

  private static String digest(byte[] content) {
    return "sha256:" + TestKeys.sha256(content);
  }
}
