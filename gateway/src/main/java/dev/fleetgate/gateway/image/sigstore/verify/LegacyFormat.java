package dev.fleetgate.gateway.image.sigstore.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.image.sigstore.trust.ProtoJson;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.signature.PemText;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** Reads a layer of cosign's {@code .sig} or {@code .att} manifest, with its annotations. */
final class LegacyFormat {
  private static final String SIGNATURE = "dev.cosignproject.cosign/signature";
  private static final String PREFIX = "dev.sigstore.cosign/";

  private LegacyFormat() {}

  static SignedContent signature(byte[] layer, Value annotations) {
    return read(new Content.SimpleSigning(layer), annotations.at(SIGNATURE), annotations);
  }

  /** One for each signature of the envelope. */
  static List<SignedContent> attestation(byte[] layer, Value annotations) {
    Value envelope = ProtoJson.parse(layer, "its envelope");
    Content content = Content.Envelope.of(envelope, layer);
    return envelope.at("signatures").items().stream()
        .limit(SignedContent.MAX_ITEMS)
        .map(signature -> read(content, signature.at("sig"), annotations))
        .toList();
  }

  private static SignedContent read(Content content, Value signature, Value annotations) {
    String leaf = annotations.at(PREFIX + "certificate").text();
    String chain = annotations.at(PREFIX + "chain").text();
    return new SignedContent(
        content,
        ProtoJson.bytes(signature),
        leaf.isEmpty() ? List.of() : PemText.certificates(leaf + "\n" + chain),
        json(annotations, "bundle").map(LegacyFormat::entry).toList(),
        json(annotations, "rfc3161timestamp")
            .map(timestamp -> ProtoJson.bytes(timestamp.at("SignedRFC3161Timestamp")))
            .toList());
  }

  private static Stream<Value> json(Value annotations, String name) {
    String text = annotations.at(PREFIX + name).text();
    return text.isEmpty()
        ? Stream.empty()
        : Stream.of(ProtoJson.parse(text.getBytes(UTF_8), "its annotation " + PREFIX + name));
  }

  private static LogEntry entry(Value bundle) {
    Value payload = bundle.at("Payload");
    String logId = payload.at("logID").text();
    Rejection.unless(logId.matches("\\p{XDigit}{64}"), "its log's ID is malformed");
    return new LogEntry(
        HexFormat.of().parseHex(logId),
        ProtoJson.count(payload.at("logIndex")),
        ProtoJson.count(payload.at("integratedTime")),
        ProtoJson.bytes(payload.at("body")),
        ProtoJson.bytes(bundle.at("SignedEntryTimestamp")),
        null);
  }
}
