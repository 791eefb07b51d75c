package commands

import (
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
)

// killFilters reads pairs of arguments. Of two with one name, the later holds.
func killFilters(c *call) (map[string]clientFilter, error) {
	filters := map[string]clientFilter{"skipme": func(client *engine.Client) bool { return client != c.Client }}
	for i := 2; i < len(c.Args); i += 2 {
		if i+1 == len(c.Args) {
			return nil, errSyntax
		}
		name := strings.ToLower(string(c.Args[i]))
		var err error
		if filters[name], err = killFilter(c, name, i+1); err != nil {
			return nil, err
		}
	}
	return filters, nil
}

func killFilter(c *call, name string, i int) (clientFilter, error) {
	value := string(c.Args[i])
	switch name {
	case "id":
		id, err := intAtLeast(c, i, 1, "ERR client-id should be greater than 0")
		return func(client *engine.Client) bool { return client.ID == int64(id) }, err
	case "maxage":
		age, err := c.Int(i)
		if err != nil {
			err = engine.Error("ERR maxage is not an integer or out of range")
		} else if age <= 0 {
			err = engine.Error("ERR maxage should be greater than 0")
		}
		return func(client *engine.Client) bool { return client.State().AgeSeconds >= age }, err
	case "type":
		return typeFilter(c, i)
	case "addr":
		return func(client *engine.Client) bool { return client.Peer.Addr == value }, nil
	case "laddr":
		return func(client *engine.Client) bool { return client.Peer.LocalAddr == value }, nil
	case "user":
		user := c.Engine.Users.Find(value)
		if user == nil {
			return nil, "ERR No such user " + quoted(c.Args[i])
		}
		return func(client *engine.Client) bool { return client.User == user }, nil
	case "skipme":
		n, err := choice(c, i, "no", "yes")
		return func(client *engine.Client) bool { return n == 0 || client != c.Client }, err
	}
	return nil, errSyntax
}

func clientKill(c *call) (err error) {
	filters, byAddress := map[string]clientFilter{}, len(c.Args) == 3
	if byAddress {
		filters["addr"], err = killFilter(c, "addr", 2)
	} else {
		filters, err = killFilters(c)
	}
	if err != nil {
		return err
	}
	victims := c.Engine.Clients()
	for _, matches := range filters {
		victims = slices.DeleteFunc(victims, func(client *engine.Client) bool { return !matches(client) })
	}
	for _, client := range victims {
		if client == c.Client {
			client.Quit()
		} else {
			client.Kill()
			client.Unsubscribe()
		}
	}
	switch {
	case !byAddress:
		c.Reply.Count(len(victims))
	case len(victims) == 0:
		return engine.Error("ERR No such client")
	default:
		c.Reply.OK()
	}
	return nil
}
