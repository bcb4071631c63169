package commands

// A springAttempt is a Spring exercise after some edits, as for an attempt.
type springAttempt struct {
	exercise, name string
	// solved starts from the reference solution.
	solved bool
	// edits go by the path of a file. The whole of a new file is one text.
	edits       springEdits
	fails, seen string
	// always makes `make test` try it.
	always bool
}

type springEdits = map[string][]string

const (
	javaFolder     = "src/main/java/shop/"
	checkoutJava   = javaFolder + "Checkout.java"
	controllerJava = javaFolder + "OrderController.java"
	eventsJava     = javaFolder + "OrderEvents.java"
	refusalsJava   = javaFolder + "Refusals.java"
	springSettings = "src/main/resources/application.yml"
	// moreSettings win over springSettings.
	moreSettings = "src/main/resources/application.properties"

	chargeLine    = "order.setStatus(payment.charge(order));"
	transactional = "@org.springframework.transaction.annotation.Transactional "
	poolSetting   = "spring.datasource.hikari.maximum-pool-size="
	limitSetting  = "resilience4j.bulkhead.instances.payment.max-concurrent-calls="
	openInView    = "spring.jpa.open-in-view=true\n"
	theBulkhead   = `@Bulkhead(name = "payment")`
)

func withSettings(lines string) springEdits { return springEdits{moreSettings: {lines}} }

func concurrencyLimit(policy string) springEdits {
	const annotations = "org.springframework.resilience.annotation."
	return springEdits{
		checkoutJava: {
			"@Service", "@Service @" + annotations + "EnableResilientMethods",
			theBulkhead, "@" + annotations + "ConcurrencyLimit(limit = 40, policy = " + annotations + "ConcurrencyLimit.ThrottlePolicy." + policy + ")",
		},
		refusalsJava: {"BulkheadFullException.class", "org.springframework.resilience.InvocationRejectedException.class"},
	}
}

var springAttempts = []springAttempt{
	{exercise: "tx-scope", name: "untouched", always: true, fails: "No transaction is open", seen: "left it idle"},
	{exercise: "tx-scope", name: reference, solved: true},
	{exercise: "tx-scope", name: "a second bean", edits: springEdits{
		moreSettings: {"spring.jpa.open-in-view=false"},
		javaFolder + "Ledger.java": {`package shop;
			@org.springframework.stereotype.Service class Ledger {
				private final Orders orders; private final OrderEvents events;
				Ledger(Orders orders, OrderEvents events) { this.orders = orders; this.events = events; }
				` + transactional + `public Order place(Order order) { events.placed(orders.save(order)); return order; }
			}`},
		checkoutJava: {
			"@Transactional // THE FLAW … events.placed(order);", `@org.springframework.beans.factory.annotation.Autowired Ledger ledger;
				public Order buy(String sku, int quantity) { Order order = ledger.place(new Order(sku, quantity));`,
			"return order;", "return orders.save(order);",
		},
	}},
	{exercise: "tx-scope", name: "a pool of 200", edits: withSettings(poolSetting + "200"), fails: "ten connections", seen: "A larger pool"},
	{
		exercise: "tx-scope", name: "a pool of 1000 and open-in-view", solved: true, edits: withSettings(openInView + poolSetting + "1000"),
		fails: "ten connections", seen: "PostgreSQL counts",
	},
	{
		exercise: "tx-scope", name: "a pool that grows and open-in-view", solved: true, fails: "No connection is held", seen: "open-in-view",
		edits: withSettings(openInView + poolSetting + "200\nspring.datasource.hikari.minimum-idle=2"),
	},
	{exercise: "tx-scope", name: "open-in-view", solved: true, edits: withSettings(openInView), fails: "No connection is held", seen: "open-in-view"},
	{
		exercise: "tx-scope", name: "the transaction moved to the caller", solved: true, fails: "No transaction is open", seen: "its callers",
		edits: springEdits{controllerJava: {"ResponseEntity<Receipt> buy", transactional + "public ResponseEntity<Receipt> buy"}},
	},
	{
		exercise: "tx-scope", name: "no call to payment", fails: "charged once", seen: "has 0 charges",
		edits: springEdits{checkoutJava: {"payment.charge(order)", "Order.Status.PAID"}},
	},
	{
		exercise: "tx-scope", name: "charges in the background", solved: true, fails: "charged once", seen: "has 0 charges",
		edits: springEdits{checkoutJava: {chargeLine, `order.setStatus(Order.Status.PAID);
			java.util.concurrent.CompletableFuture.delayedExecutor(5, java.util.concurrent.TimeUnit.SECONDS).execute(() -> payment.charge(order));`}},
	},
	{
		exercise: "tx-scope", name: "a small limit hides open-in-view", solved: true, fails: "At least 20", seen: "only 6 reached",
		edits: springEdits{
			moreSettings: {openInView + limitSetting + "6"},
			checkoutJava: {"public Order buy", `@io.github.resilience4j.bulkhead.annotation.Bulkhead(name = "payment") public Order buy`},
		},
	},
	{
		exercise: "tx-scope", name: "charges before it saves", solved: true, fails: "saved before", seen: "did not have the order",
		edits: springEdits{checkoutJava: {"Order order = transaction … return orders.save(order);", `Order order = new Order(sku, quantity);
			try { ` + chargeLine + ` } catch (RestClientException e) { order.setStatus(Order.Status.PENDING); }
			return transaction.execute(status -> { events.placed(orders.save(order)); return order; });`}},
	},

	{exercise: "pool-deadlock", name: "untouched", fails: "do not deadlock", seen: "uses two at once"},
	{exercise: "pool-deadlock", name: reference, solved: true},
	{exercise: "pool-deadlock", name: "the event after the commit", edits: springEdits{
		checkoutJava: {"events.placed(placed);", "", "try {", "events.placed(order); try {"},
	}},
	{exercise: "pool-deadlock", name: "a pool of 30", edits: withSettings(poolSetting + "30"), fails: "ten connections", seen: "A larger pool"},
	{
		exercise: "pool-deadlock", name: "a pool that grows", fails: "do not deadlock", seen: "A larger pool",
		edits: withSettings(poolSetting + "20\nspring.datasource.hikari.minimum-idle=10"),
	},
	{
		exercise: "pool-deadlock", name: "a shorter wait", fails: "do not deadlock", seen: "until one failed",
		edits: withSettings("spring.datasource.hikari.connection-timeout=500\nspring.datasource.hikari.validation-timeout=250"),
	},
	{exercise: "pool-deadlock", name: "no transaction", edits: springEdits{eventsJava: {"Propagation.REQUIRES_NEW", "Propagation.NOT_SUPPORTED"}}, fails: "do not deadlock", seen: "uses two at once"},
	{exercise: "pool-deadlock", name: "no event", edits: springEdits{checkoutJava: {"events.placed(placed);", ""}}, fails: "charged once", seen: "order_events"},

	{exercise: "bulkhead", name: "untouched", fails: "have a limit", seen: "past the 40"},
	{exercise: "bulkhead", name: reference, solved: true, always: true},
	{exercise: "bulkhead", name: "a concurrency limit that rejects", solved: true, edits: concurrencyLimit("REJECT")},
	{exercise: "bulkhead", name: "a semaphore on virtual threads", edits: springEdits{
		moreSettings: {"spring.http.clients.read-timeout=3s\nspring.threads.virtual.enabled=true"},
		checkoutJava: {"public Order buy(", `private final java.util.concurrent.Semaphore permits = new java.util.concurrent.Semaphore(20);
			public Order buy(String sku, int quantity) {
				if (!permits.tryAcquire()) {
					throw new org.springframework.web.server.ResponseStatusException(org.springframework.http.HttpStatus.SERVICE_UNAVAILABLE);
				}
				try { return place(sku, quantity); } finally { permits.release(); }
			}
			private Order place(`},
	}},
	{exercise: "bulkhead", name: "virtual threads", edits: withSettings("spring.threads.virtual.enabled=true"), fails: "have a limit", seen: "did not level off"},
	{exercise: "bulkhead", name: "more threads", edits: withSettings("server.tomcat.threads.max=1000"), fails: "have a limit", seen: "More threads"},
	{exercise: "bulkhead", name: "a limit that queues", solved: true, edits: concurrencyLimit("BLOCK"), fails: "does not wait long", seen: "REJECT"},
	{
		exercise: "bulkhead", name: "no timeout", solved: true, fails: "given up within", seen: "read-timeout",
		edits: springEdits{springSettings: {"read-timeout: 2s", ""}},
	},
	{
		exercise: "bulkhead", name: "refusals that are 500", solved: true, fails: "is a 503", seen: "got 500.\nLogged: io.github.resilience4j.bulkhead.BulkheadFull",
		edits: springEdits{refusalsJava: {"@RestControllerAdvice\n", ""}},
	},
	{
		exercise: "bulkhead", name: "refuses everything", solved: true, fails: "charged once", seen: "got 503",
		edits: springEdits{checkoutJava: {"Order order =", `if (quantity > 0) {
			throw io.github.resilience4j.bulkhead.BulkheadFullException.createBulkheadFullException(io.github.resilience4j.bulkhead.Bulkhead.ofDefaults("all"));
			} Order order =`}},
	},
	{exercise: "bulkhead", name: "a limit of 1", solved: true, edits: withSettings(limitSetting + "1"), fails: "At least 20", seen: "only 1 reached"},
	{exercise: "bulkhead", name: "a limit of 60", solved: true, edits: withSettings(limitSetting + "60"), fails: "at most 40", seen: "counted 60"},
	{
		exercise: "bulkhead", name: "a short timeout", solved: true, edits: withSettings("spring.http.clients.read-timeout=500ms"),
		fails: "takes 1 s", seen: "before payment had answered",
	},
	{
		exercise: "bulkhead", name: "the limit on the client", solved: true, fails: "written nothing", seen: "has an order",
		edits: springEdits{
			checkoutJava:                      {theBulkhead, ""},
			javaFolder + "PaymentClient.java": {"public Order.Status", `@io.github.resilience4j.bulkhead.annotation.Bulkhead(name = "payment") public Order.Status`},
		},
	},
}
