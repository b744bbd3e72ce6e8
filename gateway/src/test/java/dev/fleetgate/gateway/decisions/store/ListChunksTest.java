package dev.fleetgate.gateway.decisions.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListChunksTest {
  @TempDir Path folder;

  private final ListChunks chunks = new ListChunks();

  private static Value object(String name) {
    return Json.parse("{\"metadata\": {\"name\": \"%s\", \"namespace\": \"a\"}}".formatted(name));
  }

  private static List<Value> objects(String prefix, int count) {
    return new ArrayList<>(IntStream.range(0, count).mapToObj(i -> object(prefix + i)).toList());
  }

  private LargeFact fact(String digest, List<Value> items) {
    return new LargeFact(digest, ListValue.copyOf(items), chunks.of(items, Long.MAX_VALUE));
  }

  @Test
  void everyVersionOfAListIsReadBackAndOnlyItsChangesTakeRoom() throws IOException {
    Random random = new Random(5);
    List<Value> items = objects("stored", 10_000);
    try (OpenSegment open = new OpenSegment(folder, "one")) {
      FactsFile file = new FactsFile(Segment.in(folder).get(0).factsFile());
      open.storeFact(fact("whole", items));
      long whole = open.size();
      for (int change = 0; change < 12; change++) {
        switch (change % 4) {
          case 0 -> items.add(random.nextInt(items.size()), object("added" + change));
          case 1 -> items.remove(random.nextInt(items.size()));
          case 2 -> items.set(random.nextInt(items.size()), object("replaced" + change));
          default -> items.add(object("last" + change));
        }
        open.storeFact(fact("version" + change, items));
        assertThat(file.read("version" + change)).isEqualTo(ListValue.copyOf(items));
      }
      assertThat(open.size()).isLessThan(2 * whole);
    }
  }

  @Test
  void aListThatLacksAChunkIsNotRecorded() throws IOException {
    try (OpenSegment open = new OpenSegment(folder, "one")) {
      open.storeFact(fact("damaged", objects("lost", 1000)));
      Path file = Segment.in(folder).get(0).factsFile();
      Files.write(file, Files.readAllLines(file).stream().skip(1).toList());
      assertThat(new FactsFile(file).read("damaged")).isNull();
    }
  }

  @Test
  void aListPastTheLimitHasNoChunksEvenIfTheyAreKnown() {
    List<Value> items = objects("stored", 1000);
    assertThat(chunks.of(items, 30_000)).isNull();
    assertThat(chunks.of(items, 60_000)).isNotEmpty();
    assertThat(chunks.of(items, 30_000)).isNull();
  }
}
