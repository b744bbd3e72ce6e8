package dev.fleetgate.policies.dialect.kyverno.mutation;

import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import dev.fleetgate.policies.support.budget.Steps;
import org.yaml.snakeyaml.error.YAMLException;

/**
 * Pays for parsing a patch as YAML. Text that is too deep or expands too far counts as malformed.
 */
final class PatchYamlMeter implements ResourceMeter {
  private static final long MAX_BYTES = 64L << 20;
  private static final int HEADER_BYTES = 32;
  private static final int ITEM_BYTES = 8;

  private final Steps steps;
  private long bytes;

  PatchYamlMeter(Steps steps) {
    this.steps = steps;
  }

  @Override
  public void work(long amount) {
    steps.take(amount);
  }

  @Override
  public void scan(long characters) {
    steps.take(1 + characters / 10);
  }

  @Override
  public void allocate(long amount) {
    scan(amount);
    bytes += amount;
    if (bytes > MAX_BYTES) {
      throw new YAMLException("too large");
    }
  }

  @Override
  public void allocateItems(long count) {
    allocate(HEADER_BYTES + count * ITEM_BYTES);
  }

  @Override
  public void allocateText(long characters) {
    allocate(HEADER_BYTES + characters);
  }

  @Override
  public void descend(int depth) {
    if (depth > Json.MAX_DEPTH) {
      throw new YAMLException("too deep");
    }
  }
}
