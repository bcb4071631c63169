package advice.page;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** The tables of docs/from-spring.md. The tests take their cases from here, so that a row with no check fails. */
final class Page {
    private static final Pattern CODE = Pattern.compile("`([^`]+)`");

    private Page() {}

    /** Returns the cells of each row under a heading. */
    static List<List<String>> rows(String heading) {
        try {
            var rows = Files.readAllLines(Path.of("../../docs/from-spring.md")).stream()
                .dropWhile(line -> !line.equals("## " + heading)).skip(1)
                .takeWhile(line -> !line.startsWith("## "))
                .filter(line -> line.startsWith("|")).skip(2)
                .map(line -> Arrays.stream(line.substring(1).split("\\|")).map(String::strip).toList())
                .toList();
            if (rows.isEmpty()) {
                throw new IllegalStateException("The page has no table under " + heading);
            }
            return rows;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns each piece of code in a cell. */
    static List<String> code(String cell) {
        return CODE.matcher(cell).results().map(match -> match.group(1)).toList();
    }

    /** Turns a cell such as "30 s" or "Unbounded" into the text of the value that Java holds. */
    static String value(String cell) {
        String[] words = cell.split("[ %]");
        Object value = switch (words[words.length - 1]) {
            case "ns" -> Duration.ofNanos(Long.parseLong(words[0]));
            case "ms" -> Duration.ofMillis(Long.parseLong(words[0]));
            case "s" -> Duration.ofSeconds(Long.parseLong(words[0]));
            case "min" -> Duration.ofMinutes(Long.parseLong(words[0]));
            case "Off" -> Duration.ZERO;
            case "Unbounded" -> Integer.MAX_VALUE;
            default -> Character.isDigit(cell.charAt(0)) ? words[0] : cell;
        };
        return value.toString();
    }
}
