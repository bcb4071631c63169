package streaming;

import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadRegistry;
import java.io.IOException;
import java.util.Map;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/**
 * Relays a long answer, and holds no database connection meanwhile. Only a whole, saved answer ends with
 * the event "done". A full limit is a 500 until you add Shed.java from the recipe shed.
 * Do not use it with open-in-view on, or if an answer must be saved even when its client has left.
 * It checks no token, so add your own check.
 */
@RestController
public class Answers {
    /** Each method is one short transaction. */
    public interface Questions {
        String prompt(long id);

        void saveAnswer(long id, String answer);
    }

    /** Needs a timeout of its own for each piece, and must throw if the answer is cut short. */
    public interface Model {
        void stream(String prompt, Listener listener) throws IOException;
    }

    public interface Listener {
        void accept(String piece) throws IOException;
    }

    private final Questions questions;
    private final Model model;
    private final Bulkhead streams;

    public Answers(Questions questions, Model model, BulkheadRegistry bulkheads) {
        this.questions = questions;
        this.model = model;
        this.streams = bulkheads.bulkhead("streams");
    }

    @PostMapping("/questions/{id}/answer")
    public SseEmitter answer(@PathVariable long id) {
        String prompt = questions.prompt(id);
        var emitter = new SseEmitter();
        streams.acquirePermission(); // Not @Bulkhead, which gives the permit back when this method returns.
        Thread.startVirtualThread(() -> relay(id, prompt, emitter));
        return emitter;
    }

    private void relay(long id, String prompt, SseEmitter emitter) {
        try {
            var answer = new StringBuilder();
            model.stream(prompt, piece -> {
                answer.append(piece);
                emitter.send(SseEmitter.event().name("text").data(Map.of("text", piece))); // Throws once the client has left.
            });
            questions.saveAnswer(id, answer.toString());
            emitter.send(SseEmitter.event().name("done").data(Map.of()));
            emitter.complete();
        } catch (IOException | RuntimeException e) {
            emitter.completeWithError(e);
        } finally {
            streams.onComplete();
        }
    }
}
