package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.gateway.registration.manifests.ManifestWriter;
import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.SetContact;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.Status;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a cluster does with one request. It is redacted, so all of it is safe to print, and clusters
 * that do the same have equal results.
 *
 * @param operation as in an AdmissionReview, or {@link #UNKNOWN_OPERATION}
 * @param patch JSON null if there is none
 * @param object as validation sees it; JSON null unless it was asked for
 * @param explanation null unless it was asked for
 */
public record ReviewResult(
    Subject subject,
    String operation,
    Answer answer,
    Value patch,
    Value object,
    @Nullable Explained explanation) {
  /** The stored object could not be read, so the request was judged as a CREATE. */
  public static final String UNKNOWN_OPERATION = "UNKNOWN";

  /**
   * The object that the request is about.
   *
   * @param name its {@code generateName} if the API server is to name it
   * @param createdFor the object of the input that has it made; empty if it is in the input
   */
  public record Subject(
      Location location, String kind, String namespace, String name, String createdFor) {
    @Override
    public String toString() {
      String own =
          kind + " " + (namespace.isEmpty() || kind.equals("Namespace") ? "" : namespace + "/");
      return own + name + (createdFor.isEmpty() ? "" : " (for " + createdFor + ")");
    }
  }

  /**
   * What the sender of the request is told.
   *
   * @param allowed true also for a denial in a cluster that only observes
   * @param undecided an unavailable fact prevented a verdict, or skipped a policy that could deny
   * @param notSent why the API server does not ask the gateway; empty if it does
   */
  public record Answer(
      Decision.Verdict verdict,
      boolean allowed,
      boolean undecided,
      Status status,
      String message,
      List<String> warnings,
      List<PolicyRemark> remarks,
      String notSent) {
    /** The same findings, under another verdict. */
    Answer refused(Decision.Verdict other, Status code, String cause) {
      boolean unavailable = other == Decision.Verdict.UNAVAILABLE;
      return new Answer(other, false, unavailable, code, cause, warnings, remarks, "");
    }
  }

  /**
   * One policy's result, other than a pass.
   *
   * @param inAnswer the message or the warnings say it already
   * @param exemption names the exemption that applied; empty if none did
   */
  public record PolicyRemark(
      String set,
      String policy,
      Location definedAt,
      SetContact contact,
      PolicyResult.Effect effect,
      String message,
      boolean inAnswer,
      String exemption,
      MapValue json) {}

  public record Explained(Value json, List<String> lines) {}

  /** Could not tell, unless the request is refused anyway. */
  ReviewResult orUndecided(String cause) {
    if (!answer.allowed() || !answer.notSent().isEmpty()) {
      return this;
    }
    Answer undecided = answer.refused(Decision.Verdict.UNAVAILABLE, Status.UNAVAILABLE, cause);
    return new ReviewResult(subject, operation, undecided, patch, object, explanation);
  }

  ReviewResult withUnknownOperation() {
    return new ReviewResult(subject, UNKNOWN_OPERATION, answer, patch, object, explanation);
  }

  /** False for an object that is not in the input, and of which there is nothing to say. */
  boolean isWorthListing() {
    return subject.createdFor().isEmpty()
        || answer.verdict() != Decision.Verdict.ALLOWED
        || !answer.warnings().isEmpty()
        || !answer.remarks().isEmpty()
        || !object.isNull()
        || explanation != null;
  }

  public MapValue describe() {
    MapValue.Builder json =
        MapValue.builder()
            .put("file", subject.location().file())
            .put("line", subject.location().line())
            .put("kind", subject.kind())
            .put("namespace", subject.namespace())
            .put("name", subject.name())
            .putUnlessEmpty("createdFor", subject.createdFor())
            .put("operation", operation)
            .put("allowed", answer.allowed())
            .put("verdict", EnumNames.of(answer.verdict()))
            .putUnlessEmpty("notSent", answer.notSent());
    if (answer.verdict() != Decision.Verdict.ALLOWED) {
      json.put("code", answer.status().code())
          .put("reason", answer.status().reason())
          .put("message", answer.message());
    }
    if (!patch.isNull()) {
      json.put("patch", patch);
    }
    json.put("warnings", ListValue.ofStrings(answer.warnings()))
        .put("results", ListValue.from(answer.remarks(), PolicyRemark::json));
    if (!object.isNull()) {
      json.put("object", object);
    }
    if (explanation != null) {
      json.put("explanation", explanation.json());
    }
    return json.build();
  }

  /** The verdict in a few words. */
  public String verdict() {
    String denied = answer.allowed() ? "allowed under observe, but would be denied" : "denied";
    String verdict =
        answer.verdict() == Decision.Verdict.ALLOWED
            ? "allowed"
            : denied + " (" + answer.status().code() + ")";
    if (operation.equals(UNKNOWN_OPERATION)) {
      return answer.undecided() ? "undecided" : verdict + " if it is new";
    }
    return operation.equals(Operation.UPDATE.name()) ? verdict + " as an update" : verdict;
  }

  /** What stands below the verdict. */
  public List<String> details() {
    List<String> lines = new ArrayList<>(answer.message().lines().toList());
    if (!answer.notSent().isEmpty()) {
      lines.add("not sent to the gateway: " + answer.notSent());
    }
    answer.warnings().forEach(warning -> lines.add("warning: " + warning));
    answer.remarks().stream()
        .filter(remark -> remark.inAnswer() && !remark.contact().isEmpty())
        .map(remark -> remark.contact().line(remark.set()))
        .distinct()
        .forEach(lines::add);
    for (PolicyRemark remark : answer.remarks()) {
      if (!remark.inAnswer()) {
        lines.add(
            EnumNames.of(remark.effect()) + " (" + remark.policy() + "): " + remark.message());
      }
      if (!remark.exemption().isEmpty()) {
        lines.add("  by " + remark.exemption());
      }
    }
    if (explanation != null) {
      lines.add("explanation:");
      explanation.lines().forEach(line -> lines.add("  " + line));
    }
    if (!object.isNull()) {
      lines.add("object:");
      ManifestWriter.of(object).lines().forEach(line -> lines.add("  " + line));
    }
    return lines;
  }

  /** With "this cluster" for the cluster's name, so that it equals the same result of another. */
  ReviewResult withoutName(String cluster) {
    UnaryOperator<String> plain = text -> text.replace(cluster, "this cluster");
    Answer same =
        new Answer(
            answer.verdict(),
            answer.allowed(),
            answer.undecided(),
            answer.status(),
            plain.apply(answer.message()),
            answer.warnings().stream().map(plain).toList(),
            answer.remarks().stream().map(remark -> reworded(remark, plain)).toList(),
            answer.notSent());
    return new ReviewResult(subject, operation, same, patch, object, explanation);
  }

  private static PolicyRemark reworded(PolicyRemark remark, UnaryOperator<String> change) {
    String message = change.apply(remark.message());
    return new PolicyRemark(
        remark.set(),
        remark.policy(),
        remark.definedAt(),
        remark.contact(),
        remark.effect(),
        message,
        remark.inAnswer(),
        remark.exemption(),
        remark.json().with("message", new StringValue(message)));
  }
}
