// Tags finds articles by their tags. Each tag is a set of articles, so a search is set algebra.
package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/redpoll/redpoll/examples/internal/example"
)

func tag(name string) string { return "example:tag:" + name }

func main() { example.Main(run) }

func run(ctx context.Context, db *redis.Client) error {
	articles := map[string][]string{
		"dal":     {"vegan", "quick", "spicy"},
		"omelet":  {"quick"},
		"salad":   {"vegan", "quick"},
		"goulash": {"spicy"},
	}
	// In a transaction, no search sees an article with only some of its tags.
	if _, err := db.TxPipelined(ctx, func(tx redis.Pipeliner) error {
		for article, tags := range articles {
			for _, name := range tags {
				tx.SAdd(ctx, tag(name), article)
			}
		}
		return nil
	}); err != nil {
		return err
	}

	for _, search := range []struct {
		title string
		reply *redis.StringSliceCmd
	}{
		{"vegan and quick", db.SInter(ctx, tag("vegan"), tag("quick"))},
		{"vegan or spicy", db.SUnion(ctx, tag("vegan"), tag("spicy"))},
		{"quick but not spicy", db.SDiff(ctx, tag("quick"), tag("spicy"))},
	} {
		found, err := search.reply.Result()
		if err != nil {
			return err
		}
		slices.Sort(found) // A set has no order.
		fmt.Printf("%s: %v\n", search.title, found)
	}
	return db.Del(ctx, tag("vegan"), tag("quick"), tag("spicy")).Err()
}
