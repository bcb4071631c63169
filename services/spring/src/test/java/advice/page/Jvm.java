package advice.page;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a program of the JDK that runs the tests. */
final class Jvm {
    static final String CLASS_PATH = System.getProperty("java.class.path");

    private Jvm() {}

    /** Returns all that the program printed, and fails unless it succeeded. */
    static String run(String... command) throws Exception {
        var words = new ArrayList<>(List.of(command));
        words.set(0, Path.of(System.getProperty("java.home"), "bin", command[0]).toString());
        // Not a pipe: Thread.print writes while every thread of this JVM is stopped, so nobody could empty it.
        Path file = Files.createTempFile("output", ".txt");
        try {
            int code = new ProcessBuilder(words).redirectErrorStream(true).redirectOutput(file.toFile()).start().waitFor();
            String output = Files.readString(file);
            assertThat(code).as(output).isZero();
            return output;
        } finally {
            Files.delete(file);
        }
    }
}
