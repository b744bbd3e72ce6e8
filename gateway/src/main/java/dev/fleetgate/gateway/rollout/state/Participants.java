package dev.fleetgate.gateway.rollout.state;

import com.google.common.collect.Maps;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The replicas and shards that take part in a rollout. */
final class Participants {
  /** A replica that reports nothing for so long counts as gone. */
  static final Duration SILENCE = Duration.ofSeconds(10);

  /** How long a shard without a replica holds up the stages in which it had clusters. */
  static final Duration SHARD_MEMORY = Duration.ofDays(1);

  /** How long a replica's report numbers are kept, in case it comes back. */
  private static final Duration REPLICA_MEMORY = Duration.ofMinutes(10);

  final Map<String, Participant> byId = new TreeMap<>();

  /** Returns whether the report's evidence is new. */
  boolean update(ReplicaReport report, Instant now) {
    Participant before = byId.put(report.replica(), Participant.of(report, now));
    return before == null || before.number() < report.number();
  }

  /**
   * Only a replica that has been connected for long enough can tell silence from an outage of the
   * database. Returns whether any went.
   */
  boolean expire(Duration connected, Instant now) {
    List<String> silent =
        connected.compareTo(SILENCE) < 0
            ? List.of()
            : List.copyOf(
                Maps.filterValues(
                        byId, each -> !each.gone() && each.reported().plus(SILENCE).isBefore(now))
                    .keySet());
    silent.forEach(this::leave);
    Set<String> shards = liveShards();
    byId.values()
        .removeIf(
            each ->
                each.gone()
                    && each.reported()
                        .plus(shards.contains(each.shard()) ? REPLICA_MEMORY : SHARD_MEMORY)
                        .isBefore(now));
    return !silent.isEmpty();
  }

  void leave(String replica) {
    byId.computeIfPresent(replica, (id, each) -> each.asGone());
  }

  List<Participant> live() {
    return byId.values().stream().filter(each -> !each.gone()).toList();
  }

  private Set<String> liveShards() {
    return live().stream().map(Participant::shard).collect(Collectors.toSet());
  }

  List<Participant> serving(int stage) {
    return live().stream().filter(each -> each.serves(stage)).toList();
  }

  /** Whether some clusters of the stage are known to have no running replica. */
  boolean lacksShard(int stage) {
    Set<String> shards = liveShards();
    return byId.values().stream()
            .anyMatch(each -> each.serves(stage) && !shards.contains(each.shard()))
        || live().stream()
            .anyMatch(
                each ->
                    each.elsewhere()
                        && serving(stage).stream()
                            .allMatch(other -> other.shard().equals(each.shard())));
  }
}
