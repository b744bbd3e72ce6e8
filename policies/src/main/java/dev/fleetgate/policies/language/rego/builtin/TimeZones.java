package dev.fleetgate.policies.language.rego.builtin;

import com.google.common.base.Splitter;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Stream;

/** Zones by their IANA names, from the JDK's own data. */
final class TimeZones {
  private static final Set<String> KNOWN = Set.copyOf(ZoneId.getAvailableZoneIds());
  private static final Map<String, String> ALIASES =
      Map.of(
          "",
          "UTC",
          "Local",
          "UTC",
          "EST",
          "America/Panama",
          "MST",
          "America/Phoenix",
          "HST",
          "Pacific/Honolulu",
          "ROC",
          "Asia/Taipei");

  /** The abbreviations that the IANA data uses. The JDK has invented others, which Go lacks. */
  private static final Set<String> ABBREVIATIONS =
      Set.copyOf(
          Splitter.on(' ')
              .splitToList(
                  "ACDT+1030 ACST+0930 ADT-03 AEDT+11 AEST+10 AKDT-08 AKST-09 AST-04 AWST+08 BST+01"
                      + " CAT+02 CDT-04 CDT-05 CEST+02 CET+01 ChST+10 CST+08 CST-05 CST-06 EAT+03"
                      + " EDT-04 EEST+03 EET+02 EST-05 GMT+00 HDT-09 HKT+08 HST-10 IDT+03 IST+01"
                      + " IST+02 IST+0530 JST+09 KST+09 MDT-06 MSK+03 MST-07 NDT-0230 NST-0330"
                      + " NZDT+13 NZST+12 PDT-07 PKT+05 PST+08 PST-08 SAST+02 SST-11 UTC+00 WAT+01"
                      + " WEST+01 WET+00 WIB+07 WIT+09 WITA+08"));

  private TimeZones() {}

  static ZoneId find(String name) {
    String id = ALIASES.getOrDefault(name, name);
    Undefined.unless(KNOWN.contains(id) && !id.startsWith("SystemV"));
    return ZoneId.of(id);
  }

  static String abbreviation(ZonedDateTime time) {
    int seconds = time.getOffset().getTotalSeconds();
    String offset = TimeFormats.offset(seconds, seconds % 3600 == 0 ? "-07" : "-0700");
    boolean summer = time.getZone().getRules().isDaylightSavings(time.toInstant());
    TimeZone zone = TimeZone.getTimeZone(time.getZone());
    // A zone may have kept its summer time, and the name for it, through the year.
    return Stream.of(summer, !summer)
        .map(daylight -> zone.getDisplayName(daylight, TimeZone.SHORT, Locale.US))
        .filter(name -> ABBREVIATIONS.contains(name + offset))
        .findFirst()
        .orElse(offset);
  }
}
