package shop;

import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class OrderController {
    record Purchase(String sku, int quantity) {}

    record Receipt(long id, Order.Status status) {
        Receipt(Order order) {
            this(order.getId(), order.getStatus());
        }
    }

    private final Checkout checkout;
    private final Orders orders;

    OrderController(Checkout checkout, Orders orders) {
        this.checkout = checkout;
        this.orders = orders;
    }

    @PostMapping("/buy")
    ResponseEntity<Receipt> buy(@RequestBody Purchase purchase) {
        if (purchase.sku() == null || purchase.sku().isBlank() || purchase.quantity() < 1) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "Give a sku, and a quantity of 1 or more.");
        }
        Order order = checkout.buy(purchase.sku(), purchase.quantity());
        HttpStatus status = switch (order.getStatus()) {
            case PAID -> HttpStatus.CREATED;
            case PENDING -> HttpStatus.ACCEPTED;
            case DECLINED -> HttpStatus.PAYMENT_REQUIRED;
        };
        return ResponseEntity.status(status).body(new Receipt(order));
    }

    /** Reads the database, and calls nothing. */
    @GetMapping("/last")
    ResponseEntity<Receipt> last() {
        return orders.findFirstByOrderByIdDesc()
            .map(order -> ResponseEntity.ok(new Receipt(order)))
            .orElseGet(() -> ResponseEntity.noContent().build());
    }
}
