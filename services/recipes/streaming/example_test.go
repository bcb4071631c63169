package streaming_test

import (
	"context"
	"log"
	"os"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/jackc/pgx/v5/pgxpool"

	"headroom/services/recipes/streaming"
)

func Example() {
	db, err := pgxpool.New(context.Background(), os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	echo := func(_ context.Context, prompt string, send func(string) error) error {
		for word := range strings.FieldsSeq(prompt) {
			if err := send(word + " "); err != nil {
				return err
			}
		}
		return nil
	}

	router := gin.New()
	router.POST("/questions/:id/answer", streaming.Handler(db, echo, 40, 2*time.Minute))
}
