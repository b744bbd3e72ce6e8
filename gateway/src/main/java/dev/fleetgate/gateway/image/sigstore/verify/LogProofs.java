package dev.fleetgate.gateway.image.sigstore.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import dev.fleetgate.gateway.image.sigstore.trust.SignatureCheck;
import dev.fleetgate.gateway.image.sigstore.trust.TrustedRoot.Log;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.signature.Verifier.Hash;
import dev.sigstore.merkle.InclusionProofVerificationException;
import dev.sigstore.merkle.InclusionProofVerifier;
import dev.sigstore.rekor.client.Checkpoints;
import dev.sigstore.rekor.client.RekorEntry.Checkpoint;
import dev.sigstore.rekor.client.RekorParseException;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** Checks that a trusted transparency log holds an entry. */
final class LogProofs {
  private static final int MAX_CHECKPOINT_SIGNATURES = 20;
  private static final int KEY_HINT_BYTES = 4;

  private LogProofs() {}

  /**
   * Returns the time for which the log vouches; Rekor v2 gives none.
   *
   * @param timestamps other verified times, at which the log must then have been in use
   */
  static Optional<Instant> verify(LogEntry entry, List<Log> logs, List<Instant> timestamps) {
    Rejection refusal = new Rejection("its log entry is not from a trusted transparency log");
    for (Log log : logs) {
      try {
        if (entry.logId().length > KEY_HINT_BYTES && log.mayBe(entry.logId())) {
          return verify(entry, log, timestamps);
        }
      } catch (Rejection byThisLog) {
        refusal = byThisLog;
      }
    }
    throw refusal;
  }

  private static Optional<Instant> verify(LogEntry entry, Log log, List<Instant> timestamps) {
    boolean promised = entry.promise().length > 0;
    LogEntry.Proof proof = entry.proof();
    Rejection.unless(promised || proof != null, "its log entry has no proof");
    if (proof != null) {
      verifyInclusion(entry.body(), proof);
      verifyCheckpoint(proof, log);
    }
    Optional<Instant> time = promised ? Optional.of(verifyPromise(entry, log)) : Optional.empty();
    Rejection.unless(
        time.map(List::of).orElse(timestamps).stream().allMatch(log.validity()::contains),
        "it was logged outside the period in which the log is trusted");
    return time;
  }

  private static Instant verifyPromise(LogEntry entry, Log log) {
    // Canonical JSON: the members are sorted, and none of the values needs an escape.
    MapValue signed =
        MapValue.builder()
            .put("body", Base64.getEncoder().encodeToString(entry.body()))
            .put("integratedTime", entry.integratedTime())
            .put("logID", HexFormat.of().formatHex(entry.logId()))
            .put("logIndex", entry.index())
            .build();
    Rejection.unless(
        SignatureCheck.verifies(log.key(), Hash.DEFAULT, Json.bytes(signed), entry.promise()),
        "its log entry is not signed by a trusted transparency log");
    return Instant.ofEpochSecond(entry.integratedTime());
  }

  private static void verifyInclusion(byte[] body, LogEntry.Proof proof) {
    String invalid = "its inclusion proof is invalid";
    Rejection.unless(proof.index() < proof.treeSize(), invalid);
    byte[] leaf = SignatureCheck.digest(Hash.SHA256, Bytes.concat(new byte[1], body));
    try {
      InclusionProofVerifier.verify(
          leaf, proof.index(), proof.treeSize(), proof.hashes(), proof.rootHash());
    } catch (InclusionProofVerificationException mismatch) {
      throw new Rejection(invalid);
    }
  }

  private static void verifyCheckpoint(LogEntry.Proof proof, Log log) {
    Checkpoint checkpoint;
    try {
      checkpoint = Checkpoints.from(proof.checkpoint());
    } catch (RekorParseException | IllegalArgumentException malformed) {
      throw new Rejection("its log's checkpoint is malformed");
    }
    Rejection.unless(
        checkpoint.getSize() == proof.treeSize()
            && checkpoint
                .getBase64Hash()
                .equals(Base64.getEncoder().encodeToString(proof.rootHash())),
        "its log's checkpoint is for another tree");
    // Rekor v1 adds the tree's ID to its name. Witnesses sign under names of their own.
    String name = checkpoint.getOrigin().split(" - ", 2)[0];
    byte[] note = checkpoint.getSignedData().getBytes(UTF_8);
    Rejection.unless(
        checkpoint.getSignatures().stream()
            .filter(line -> line.getIdentity().equals(name) && log.mayBe(line.getKeyHint()))
            .limit(MAX_CHECKPOINT_SIGNATURES)
            .anyMatch(
                line ->
                    SignatureCheck.verifies(log.key(), Hash.DEFAULT, note, line.getSignature())),
        "its log's checkpoint is not signed by a trusted transparency log");
  }
}
