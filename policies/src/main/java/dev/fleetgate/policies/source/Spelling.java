package dev.fleetgate.policies.source;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests what a misspelt word was meant to be. */
public final class Spelling {
  private static final int LONGEST_WORD = 256;

  private Spelling() {}

  /** Whether it is so close to the known word that it was surely meant to be it. */
  public static boolean isNear(String word, String known) {
    return new LevenshteinDistance(3)
            .apply(word.toLowerCase(Locale.ROOT), known.toLowerCase(Locale.ROOT))
        >= 0;
  }

  /** The end of a message: the nearest known word. Empty if none is known. */
  public static String suggest(String word, Collection<String> known) {
    String typed =
        word.substring(0, Math.min(word.length(), LONGEST_WORD)).toLowerCase(Locale.ROOT);
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    return known.stream()
        .min(
            Comparator.comparing(
                candidate -> distance.apply(typed, candidate.toLowerCase(Locale.ROOT))))
        .map(nearest -> "; did you mean \"" + nearest + "\"?")
        .orElse("");
  }
}
