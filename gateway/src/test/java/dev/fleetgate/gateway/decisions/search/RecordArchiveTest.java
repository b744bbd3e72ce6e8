package dev.fleetgate.gateway.decisions.search;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordArchiveTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final List<String> NAMES =
      List.of("web", "web-2", "d\"b", "a\\b", "größe😀", ",\"allowed\":", "line\nbreak", "");
  private static final RecordFilter ANY = new RecordFilter(Map.of());

  @TempDir private Path folder;

  private static String stamp(int micros) {
    return DecisionRecord.TIME_FORMAT.format(START.plusNanos(1000L * micros));
  }

  private static MapValue record(String uid, int micros, String name, String policy, int bulk) {
    return MapValue.builder()
        .put("version", 1)
        .put("recorded", stamp(micros))
        .put("uid", uid)
        .put("name", name)
        .put("user", "web")
        .put("allowed", false)
        .put(
            "results",
            ListValue.of(MapValue.builder().put("policy", policy).put("effect", "deny").build()))
        .put("request", MapValue.builder().put("policy", "a").put("name", "x".repeat(bulk)).build())
        .build();
  }

  private static String line(String uid, int micros) {
    return Json.text(record(uid, micros, "web", "a", 0)) + "\n";
  }

  private static void append(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private static List<String> uids(List<? extends Value> records) {
    return records.stream().map(each -> each.at("uid").text()).toList();
  }

  private static RecordPage everything(RecordArchive archive) {
    return archive.search(ANY, "", RecordPosition.TOP, 100, () -> true);
  }

  /** Files overlap and share stamps, and have damaged, torn and very long lines. */
  private static List<MapValue> fill(Path replica, Random random) throws IOException {
    List<MapValue> records = new ArrayList<>();
    for (int file = random.nextInt(5); file > 0; file--) {
      StringBuilder text = new StringBuilder();
      int micros = random.nextInt(40);
      for (int left = random.nextInt(25); left > 0; left--) {
        micros += random.nextInt(3);
        MapValue record =
            record(
                "u" + random.nextLong(),
                micros,
                NAMES.get(random.nextInt(NAMES.size())),
                random.nextBoolean() ? "a" : "ab",
                random.nextInt(20) == 0 ? random.nextInt(70_000) : random.nextInt(2000));
        records.add(record);
        text.append(random.nextInt(15) == 0 ? "\0\0\n\n" : "")
            .append(Json.text(record))
            .append('\n');
      }
      append(
          replica.resolve(file + ".jsonl"),
          text + (random.nextBoolean() ? line("torn", 99).strip() : ""));
    }
    return records;
  }

  @Test
  void pagingAcrossReplicasGivesEachMatchingRecordOnceAndInOrder() throws IOException {
    int compared = 0;
    for (int seed = 0; seed < 80; seed++) {
      Random random = new Random(seed);
      Path one = folder.resolve(seed + "/one");
      Path two = folder.resolve(seed + "/two");
      List<MapValue> all = new ArrayList<>(fill(one, random));
      all.addAll(fill(two, random));
      List<RecordArchive> replicas =
          List.of(new RecordArchive(one), new RecordArchive(two), new RecordArchive(one));
      String name = random.nextBoolean() ? "" : NAMES.get(random.nextInt(NAMES.size()));
      List<String> policies = random.nextBoolean() ? List.of("a") : List.of("a", "ab");
      String since = random.nextBoolean() ? "" : stamp(random.nextInt(40));
      RecordFilter filter = new RecordFilter(Map.of("name", List.of(name), "policy", policies));

      List<MapValue> expected =
          all.stream()
              .filter(each -> each.at("name").text().contains(name))
              .filter(
                  each -> policies.contains(each.at("results").items().get(0).at("policy").text()))
              .filter(each -> each.at("recorded").text().compareTo(since) >= 0)
              .sorted(Comparator.comparing((MapValue each) -> RecordPosition.of(each)).reversed())
              .toList();
      assertThat(uids(pageThrough(replicas, filter, since, random)))
          .as("seed %d", seed)
          .isEqualTo(uids(expected));
      compared += expected.size();
    }
    assertThat(compared).isGreaterThan(500);
  }

  private static List<Value> pageThrough(
      List<RecordArchive> replicas, RecordFilter filter, String since, Random random) {
    List<Value> found = new ArrayList<>();
    String before = RecordPosition.TOP;
    while (!before.isEmpty()) {
      int limit = 1 + random.nextInt(12);
      List<RecordPage> pages = new ArrayList<>();
      for (RecordArchive replica : replicas) {
        pages.add(replica.search(filter, since, before, limit, () -> random.nextInt(8) > 0));
      }
      RecordPage page = RecordPage.merge(pages, limit);
      assertThat(page.problems()).isEmpty();
      assertThat(page.decisions()).hasSizeLessThanOrEqualTo(limit);
      assertThat(page.next())
          .isLessThan(before)
          .matches(next -> next.isEmpty() || RecordPosition.isValid(next));
      found.addAll(page.decisions());
      before = page.next();
    }
    return found;
  }

  @Test
  void aSearchWithoutTimeSaysWhereToGoOnAndDeniesNothing() throws IOException {
    append(folder.resolve("a.jsonl"), line("old", 1) + line("new", 2));
    RecordArchive archive = new RecordArchive(folder);
    RecordPage page =
        archive.search(
            new RecordFilter(Map.of("uid", List.of("old"))),
            "",
            RecordPosition.TOP,
            9,
            () -> false);
    assertThat(page).isEqualTo(new RecordPage(List.of(), stamp(2), List.of()));
    assertThat(archive.newest(withUid("old"), "", () -> false).problems())
        .containsExactly("time ran out at the records of " + stamp(2));
  }

  @Test
  void followsFilesThatGrowAndExpire() throws IOException {
    RecordArchive archive = new RecordArchive(folder);
    Path file = folder.resolve("a.jsonl");
    append(file, line("one", 1) + line("two", 2).strip());
    assertThat(uids(everything(archive).decisions())).containsExactly("one");
    append(file, "\n");
    assertThat(uids(everything(archive).decisions())).containsExactly("two", "one");
    Files.delete(file);
    assertThat(everything(archive)).isEqualTo(new RecordPage(List.of(), "", List.of()));
  }

  @Test
  void aFileOfALaterFormatIsReportedAndHidesNothing() throws IOException {
    append(folder.resolve("a.jsonl"), line("same", 1) + line("same", 3));
    append(folder.resolve("b.jsonl"), "{\"at\":5,\"version\":2}\n");
    append(folder.resolve("c.jsonl"), line("same", 2));
    RecordArchive archive = new RecordArchive(folder);
    RecordPage page = everything(archive);
    assertThat(page.decisions()).hasSize(3);
    assertThat(page.problems())
        .containsExactly(
            folder.resolve("b.jsonl")
                + " has format version 2, but this Fleetgate reads version 1");
    assertThat(
            requireNonNull(archive.newest(withUid("same"), "", () -> true).record())
                .text("recorded"))
        .isEqualTo(stamp(3));
    assertThat(archive.newest(withUid("other"), "", () -> true))
        .isEqualTo(new RecordArchive.Found(null, page.problems()));
  }

  private static RecordFilter withUid(String uid) {
    return new RecordFilter(Map.of("uid", List.of(uid)));
  }
}
