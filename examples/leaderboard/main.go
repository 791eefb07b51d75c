// Leaderboard keeps each player's best score in a sorted set.
package main

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/redpoll/redpoll/examples/internal/example"
)

const board = "example:leaderboard"

func main() { example.Main(run) }

func run(ctx context.Context, db *redis.Client) error {
	for _, game := range []redis.Z{
		{Member: "finch", Score: 310}, {Member: "wren", Score: 540}, {Member: "robin", Score: 420},
		{Member: "swift", Score: 150}, {Member: "finch", Score: 610}, {Member: "wren", Score: 200},
	} {
		// GT leaves a better score as it is.
		if err := db.ZAddGT(ctx, board, game).Err(); err != nil {
			return err
		}
	}

	top, err := db.ZRevRangeWithScores(ctx, board, 0, 2).Result()
	if err != nil {
		return err
	}
	for i, player := range top {
		fmt.Printf("%d. %s %.0f\n", i+1, player.Member, player.Score)
	}

	place, err := db.ZRevRankWithScore(ctx, board, "swift").Result()
	if err != nil {
		return err
	}
	fmt.Printf("swift is number %d, with %.0f\n", place.Rank+1, place.Score)
	return db.Del(ctx, board).Err()
}
