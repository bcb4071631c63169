package chaos

import (
	"context"
	"fmt"
	"net/http"

	"github.com/jackc/pgx/v5"
)

// Answers is what the customers were told, held against the orders as they ended.
type Answers struct {
	// ByStatus counts requests. 0 is those that got no answer.
	ByStatus map[int]int
	// Untrue describes each answer that the books contradict or that no fault excuses, and Lost each checkout that order took
	// up and did not answer because of SIGTERM.
	Untrue, Lost []string
	// Unconfirmed counts the 202s for a commit that was cut off and turned out not to have happened.
	Unconfirmed int
	// Unaccepted counts the connections that SIGTERM broke and that left no order.
	Unaccepted int
}

var statusOf = map[int]string{
	http.StatusCreated: "paid", http.StatusAccepted: "pending", http.StatusPaymentRequired: "declined", http.StatusConflict: "cancelled",
}

// rejected reports whether a status says that a gate or a dependency failed the request. That is a
// promise that it wrote nothing.
func rejected(status int) bool {
	return status == http.StatusServiceUnavailable || status == http.StatusBadGateway || status == http.StatusGatewayTimeout
}

func readOrders(ctx context.Context, conn *pgx.Conn) (map[string]order, error) {
	orders := map[string]order{}
	var key string
	var o order
	rows, _ := conn.Query(ctx, `SELECT idempotency_key, id, status, total_cents FROM orders WHERE idempotency_key IS NOT NULL`) // ForEachRow returns the error
	_, err := pgx.ForEachRow(rows, []any{&key, &o.ID, &o.Status, &o.TotalCents}, func() error {
		orders[key] = o
		return nil
	})
	return orders, err
}

func compare(answers []answer, orders map[string]order) Answers {
	result := Answers{ByStatus: map[int]int{}}
	untrue := func(format string, args ...any) { result.Untrue = append(result.Untrue, fmt.Sprintf(format, args...)) }
	mayExist := map[string]bool{}
	for _, a := range answers {
		result.ByStatus[a.status]++
		stored, exists := orders[a.key]
		mayExist[a.key] = mayExist[a.key] || !rejected(a.status) && !a.refused
		broken := a.status == 0 && !a.refused && !a.abandoned
		switch {
		case a.hung, a.status == 0 && !a.abandoned && a.during != FaultKill && a.during != FaultTerminate:
			untrue("a request got no answer during %q", a.during)
		case broken && a.during == FaultTerminate && exists:
			result.Lost = append(result.Lost, fmt.Sprintf("order %d was taken up and not answered", stored.ID))
		case broken && a.during == FaultTerminate:
			result.Unaccepted++
		case a.status == 0, rejected(a.status), a.status == http.StatusOK && a.key == "":
		case statusOf[a.status] == "" || statusOf[a.status] != a.order.Status:
			untrue("a valid request was answered %d during %q", a.status, a.during)
		case a.status == http.StatusAccepted && stored.ID != a.order.ID && (a.during == FaultRestartPostgres || a.during == FaultCutConnections):
			result.Unconfirmed++
		case a.status == http.StatusAccepted && stored.ID == a.order.ID && stored.TotalCents == a.order.TotalCents:
		case stored != a.order:
			untrue("%s was answered %+v during %q, and the books have %+v", a.key, a.order, a.during, stored)
		}
	}
	for key, stored := range orders {
		if !mayExist[key] {
			untrue("%s was only ever turned away, and has order %d", key, stored.ID)
		}
	}
	return result
}
