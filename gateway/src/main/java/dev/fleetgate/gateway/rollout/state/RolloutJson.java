package dev.fleetgate.gateway.rollout.state;

import com.google.common.base.Preconditions;
import dev.fleetgate.gateway.config.RolloutSettings;
import dev.fleetgate.gateway.decisions.trial.TrialEvidence;
import dev.fleetgate.gateway.policyset.RevisionStore;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import tools.jackson.core.JacksonException;

/** The form in which a rollout is stored. Later releases must read it. */
public final class RolloutJson {
  private static final long VERSION = 1;

  private RolloutJson() {}

  public static String write(Rollout rollout) {
    MapValue.Builder passed = MapValue.builder();
    rollout.passed.forEach((stage, summary) -> passed.put(stage.toString(), summary));
    MapValue.Builder replicas = MapValue.builder();
    rollout.participants.byId.forEach((id, each) -> replicas.put(id, write(each)));
    StageTrial trial = rollout.trial;
    return Json.text(
        MapValue.builder()
            .put("version", VERSION)
            .put("settings", rollout.settings.written())
            .put("base", write(rollout.base))
            .put("inForce", ListValue.from(rollout.inForce, RolloutJson::write))
            .put("latest", write(rollout.latest))
            .put("latestSeen", rollout.latestSeen)
            .put("superseded", ListValue.ofStrings(rollout.superseded))
            .put("phase", rollout.phase.name())
            .put("since", rollout.since.toEpochMilli())
            .put("cause", rollout.cause)
            .put("passed", passed.build())
            .put("trial", trial.number)
            .put("stage", trial.stage)
            .put("evidence", trial.evidence.describe())
            .put("auditedShards", ListValue.ofStrings(trial.auditedShards))
            .put("observed", trial.observed.toMillis())
            .put("countedUntil", trial.countedUntil.toEpochMilli())
            .put("replicas", replicas.build())
            .build());
  }

  private static MapValue write(Revision revision) {
    return MapValue.builder()
        .put("digest", revision.digest())
        .put("commit", revision.commit())
        .build();
  }

  private static MapValue write(Participant replica) {
    return MapValue.builder()
        .put("shard", replica.shard())
        .put("number", replica.number())
        .put("reported", replica.reported().toEpochMilli())
        .put("digest", replica.digest())
        .put("settings", replica.settings())
        .put("clusters", ListValue.from(replica.clusters(), count -> IntValue.of(count)))
        .put("trial", replica.trial())
        .put("obstacle", replica.obstacle())
        .put("cleanFrom", replica.cleanFrom().toEpochMilli())
        .put("cleanUntil", replica.cleanUntil().toEpochMilli())
        .put("elsewhere", replica.elsewhere())
        .put("gone", replica.gone())
        .build();
  }

  /** Throws {@link IllegalArgumentException} if the text is damaged, or from a later release. */
  public static Rollout read(String text) {
    Value json;
    try {
      json = Json.parse(text);
    } catch (JacksonException damaged) {
      throw new IllegalArgumentException("the stored rollout is damaged", damaged);
    }
    Preconditions.checkArgument(
        number(json, "version") == VERSION,
        "the stored rollout has a format that this Fleetgate does not read");
    Rollout rollout =
        new Rollout(settings(json.at("settings")), revision(json.at("base")), time(json, "since"));
    rollout.inForce.clear();
    json.at("inForce").items().forEach(each -> rollout.inForce.add(revision(each)));
    Preconditions.checkArgument(
        rollout.inForce.size() == rollout.settings.stages().size(),
        "the stored rollout is damaged");
    rollout.latest = revision(json.at("latest"));
    rollout.latestSeen = number(json, "latestSeen");
    json.at("superseded").items().forEach(each -> rollout.superseded.add(each.text()));
    rollout.phase = RolloutPhase.valueOf(json.at("phase").text());
    rollout.cause = json.at("cause").text();
    members(json.at("passed"))
        .forEach((stage, summary) -> rollout.passed.put(Integer.valueOf(stage), summary.text()));
    rollout.trial =
        new StageTrial(
            number(json, "trial"),
            (int) number(json, "stage"),
            TrialEvidence.read(json.at("evidence")),
            time(json, "countedUntil"));
    json.at("auditedShards").items().forEach(each -> rollout.trial.auditedShards.add(each.text()));
    rollout.trial.observed = Duration.ofMillis(number(json, "observed"));
    members(json.at("replicas"))
        .forEach((id, each) -> rollout.participants.byId.put(id, participant(each)));
    return rollout;
  }

  private static RolloutSettings settings(Value json) {
    Problems problems = new Problems();
    List<Field> documents =
        Documents.read(new SourceFile("rollout.json", Json.bytes(json)), problems);
    RolloutSettings settings = documents.isEmpty() ? null : RolloutSettings.read(documents.get(0));
    if (settings == null || problems.hasErrors()) {
      throw new IllegalArgumentException(
          "the stored rollout has stages that this Fleetgate does not read");
    }
    return settings;
  }

  private static Revision revision(Value json) {
    String digest = json.at("digest").text();
    Preconditions.checkArgument(RevisionStore.isDigest(digest), "the stored rollout is damaged");
    return new Revision(digest, json.at("commit").text());
  }

  private static Participant participant(Value json) {
    return new Participant(
        json.at("shard").text(),
        number(json, "number"),
        time(json, "reported"),
        json.at("digest").text(),
        json.at("settings").text(),
        json.at("clusters").items().stream()
            .map(count -> (int) TrialEvidence.number(count))
            .toList(),
        number(json, "trial"),
        json.at("obstacle").text(),
        time(json, "cleanFrom"),
        time(json, "cleanUntil"),
        json.at("elsewhere") == BoolValue.TRUE,
        json.at("gone") == BoolValue.TRUE);
  }

  private static MapValue members(Value json) {
    return json instanceof MapValue map ? map : MapValue.EMPTY;
  }

  private static long number(Value json, String key) {
    return TrialEvidence.number(json.at(key));
  }

  private static Instant time(Value json, String key) {
    return Instant.ofEpochMilli(number(json, key));
  }
}
