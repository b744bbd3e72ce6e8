package dev.fleetgate.registry.live;

import dev.fleetgate.registry.Decoder;
import dev.fleetgate.registry.Kind;
import dev.fleetgate.registry.live.Failure.Reason;
import dev.fleetgate.registry.store.ObjectStore;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.function.BiFunction;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;

/** A collection as the API server listed it, page by page, and as events have changed it since. */
final class Listing<T> {
  private final Kind kind;
  private final Decoder<T> decoder;
  private final Limits.Cap cap;
  private final ObjectStore<T> store = new ObjectStore<>();
  private String resourceVersion = "";

  Listing(Kind kind, Decoder<T> decoder, Limits.Cap cap) {
    this.kind = kind;
    this.decoder = decoder;
    this.cap = cap;
  }

  ObjectStore<T> store() {
    return store;
  }

  String resourceVersion() {
    return resourceVersion;
  }

  /** Reads every page. No resource version is given, so the list is as new as the call. */
  Future<Listing<T>> fill(Loop loop, Call list, BiFunction<Call, Integer, Future<Answer>> send) {
    Promise<Listing<T>> filled = Promise.promise();
    readFrom("", loop, list, send, filled);
    return filled.future();
  }

  /** Applies one line of a watch. One thread at a time. */
  void apply(Call watch, byte[] event) {
    String type;
    try (JsonParser parser = Wire.openAt(event, "type")) {
      type = parser.getValueAsString("");
    }
    try (JsonParser parser = Wire.openAt(event, "object")) {
      switch (type) {
        case "ADDED", "MODIFIED" -> advance(put(parser).resourceVersion());
        case "DELETED" -> {
          Decoder.Identity gone = identify(decode(parser));
          store.remove(gone.namespace(), gone.name());
          advance(gone.resourceVersion());
        }
        case "BOOKMARK" -> advance(Wire.text(Wire.tree(parser), "/metadata/resourceVersion"));
        case "ERROR" -> {
          JsonNode status = Wire.tree(parser);
          throw Answer.failure(watch, status.path("code").asInt(500), status);
        }
        default -> throw Failure.malformed();
      }
    }
  }

  private void readFrom(
      String token,
      Loop loop,
      Call list,
      BiFunction<Call, Integer, Future<Answer>> send,
      Promise<Listing<T>> filled) {
    // The envelope of a page is not held against the cap.
    int room = (int) (cap.bytes() - store.bytes()) + (64 << 10);
    send.apply(list.with("continue", token), room)
        .recover(
            thrown ->
                Future.failedFuture(
                    Failure.of(thrown).reason() == Reason.TOO_LARGE ? tooLarge() : thrown))
        .compose(answer -> loop.decode(answer.body().length, () -> readPage(answer.content())))
        .onComplete(
            next -> {
              if (next.isEmpty()) {
                filled.complete(this);
              } else {
                readFrom(next, loop, list, send, filled);
              }
            },
            filled::fail);
  }

  /** Gives the token of the next page, or an empty string. */
  private String readPage(byte[] page) {
    ListPage envelope = ListPage.read(page, kind, this::put);
    resourceVersion = envelope.resourceVersion();
    return envelope.next();
  }

  private Decoder.Identity put(JsonParser parser) {
    long start = parser.currentTokenLocation().getByteOffset();
    T object = decode(parser);
    Decoder.Identity identity = identify(object);
    long bytes = parser.currentLocation().getByteOffset() - start;
    store.put(identity.namespace(), identity.name(), object, bytes);
    if (store.size() > cap.objects() || store.bytes() > cap.bytes()) {
      throw tooLarge();
    }
    return identity;
  }

  private T decode(JsonParser parser) {
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      throw Failure.malformed();
    }
    return decoder.decode(parser, kind);
  }

  private Decoder.Identity identify(T object) {
    Decoder.Identity identity = decoder.identify(object);
    if (identity.name().isEmpty()) {
      throw Failure.malformed();
    }
    return identity;
  }

  private void advance(String version) {
    if (version.isEmpty()) {
      throw Failure.malformed();
    }
    resourceVersion = version;
  }

  private Failure tooLarge() {
    return new Failure(
        Reason.TOO_LARGE,
        "there are more than " + cap.objects() + " objects or " + cap.bytes() + " bytes");
  }
}
