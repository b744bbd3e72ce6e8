package dev.fleetgate.policies.support.crypto;

import static java.util.regex.Pattern.DOTALL;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.fleetgate.policies.support.budget.ResourceMeter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A well-formed block of PEM. Go skips a malformed block, whereas Java libraries fail.
 *
 * @param end where the text goes on after the block's last line
 */
@SuppressWarnings("ArrayRecordComponent")
public record PemBlock(String label, byte[] content, int end) {
  private static final Pattern BEGIN = Pattern.compile("-----BEGIN (.*)-----[ \t]*+\r?", DOTALL);
  private static final CharMatcher SPACE = CharMatcher.anyOf(" \t\r");
  private static final int STEPS_PER_LINE = 10;
  private static final int STEPS_FOR_STACK_TRACE = 500;

  public static List<PemBlock> all(String text, ResourceMeter meter) {
    meter.work(text.length() / 2);
    meter.allocateText(2L * text.length());
    List<PemBlock> blocks = new ArrayList<>();
    String label = null;
    StringBuilder body = new StringBuilder();
    int end = 0;
    for (String line : Splitter.on('\n').split(text)) {
      meter.work(STEPS_PER_LINE);
      end = Math.min(text.length(), end + line.length() + 1);
      if (line.startsWith("-----BEGIN ")) {
        Matcher begin = BEGIN.matcher(line);
        label = begin.matches() ? begin.group(1) : null;
        body.setLength(0);
      } else if (label != null && line.startsWith("-----END ")) {
        byte[] content = decode(body.toString(), meter);
        if (content != null && SPACE.trimTrailingFrom(line).equals("-----END " + label + "-----")) {
          blocks.add(new PemBlock(label, content, end));
        }
        label = null;
      } else if (label != null && !(body.isEmpty() && line.contains(":"))) {
        body.append(SPACE.removeFrom(line));
      }
    }
    return blocks;
  }

  private static byte @Nullable [] decode(String body, ResourceMeter meter) {
    try {
      return body.length() % 4 == 0 ? Base64.getDecoder().decode(body) : null;
    } catch (IllegalArgumentException notBase64) {
      meter.work(STEPS_FOR_STACK_TRACE);
      return null;
    }
  }
}
