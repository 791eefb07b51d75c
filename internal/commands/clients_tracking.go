package commands

import (
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
)

var trackingSubcommands = []command{
	{Name: "tracking", Arity: -3, Flags: ownClient, Run: clientTracking,
		Since: "6.0.0", Syntax: "<ON | OFF> [REDIRECT client-id:int] [<PREFIX prefix> ...] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
		Summary: "Asks to be told when keys that the connection may have cached change."},
	{Name: "caching", Arity: 3, Flags: ownClient, Run: clientCaching,
		Since: "6.0.0", Syntax: "<YES | NO>", Summary: "Says whether the next command's keys are tracked, under OPTIN or OPTOUT."},
	{Name: "getredir", Arity: 2, Flags: ownClient, Run: clientGetRedirect,
		Since: "6.0.0", Summary: "Gives the connection that receives this one's invalidations."},
	{Name: "trackinginfo", Arity: 2, Flags: ownClient, Run: clientTrackingInfo,
		Since: "6.2.0", Summary: "Describes the connection's tracking."},
}

func parseTracking(c *call) (t engine.Tracking, err error) {
	switches := []*bool{&t.Broadcast, &t.OptIn, &t.OptOut, &t.NoLoop}
	for i := 3; i < len(c.Args); i++ {
		switch n, unknown := choice(c, i, "bcast", "optin", "optout", "noloop"); {
		case unknown == nil:
			*switches[n] = true
		case c.Is(i, "prefix") && i+1 < len(c.Args):
			i++
			t.Prefixes = append(t.Prefixes, string(c.Args[i]))
		case !c.Is(i, "redirect") || i+1 == len(c.Args):
			return t, errSyntax
		case t.Redirect != 0:
			return t, engine.Error("ERR A client can only redirect to a single other client")
		default:
			i++
			if t.Redirect, err = c.Int(i); err != nil {
				return t, err
			}
			if c.Engine.Client(t.Redirect) == nil {
				return t, engine.Error("ERR The client ID you want redirect to does not exist")
			}
		}
	}
	return t, nil
}

func clientTracking(c *call) error {
	t, err := parseTracking(c)
	old := c.Client.Tracking()
	switch {
	case err != nil:
		return err
	case c.Is(2, "off"):
		c.Client.SetTracking(nil)
		c.Reply.OK()
		return nil
	case !c.Is(2, "on"):
		return errSyntax
	case !t.Broadcast && t.Prefixes != nil:
		return engine.Error("ERR PREFIX option requires BCAST mode to be enabled")
	case old != nil && old.Broadcast != t.Broadcast:
		return engine.Error("ERR You can't switch BCAST mode on/off before disabling tracking for this client, and then re-enabling it with a different mode.")
	case t.Broadcast && (t.OptIn || t.OptOut):
		return engine.Error("ERR OPTIN and OPTOUT are not compatible with BCAST")
	case t.OptIn && t.OptOut:
		return engine.Error("ERR You can't specify both OPTIN mode and OPTOUT mode")
	case old != nil && (t.OptIn && old.OptOut || t.OptOut && old.OptIn):
		return engine.Error("ERR You can't switch OPTIN/OPTOUT mode before disabling tracking for this client, and then re-enabling it with a different mode.")
	}
	var existing []string
	if old != nil {
		existing, t.Caching = old.Prefixes, old.Caching
	}
	if err := checkPrefixes(t.Prefixes, existing); err != nil {
		return err
	}
	if t.Broadcast && t.Prefixes == nil {
		t.Prefixes = []string{""}
	}
	t.Prefixes = slices.Compact(slices.Sorted(slices.Values(append(t.Prefixes, existing...))))
	c.Client.SetTracking(&t)
	c.Reply.OK()
	return nil
}

func checkPrefixes(given, existing []string) error {
	const maxPrefixes = 4096 // each is compared with every other, and with every key that changes
	if len(given)+len(existing) > maxPrefixes {
		return engine.Error("ERR A client can track at most 4096 prefixes")
	}
	for i, prefix := range given {
		overlaps := func(other string) bool { return strings.HasPrefix(prefix, other) || strings.HasPrefix(other, prefix) }
		for kind, others := range [][]string{existing, given[i+1:]} {
			if at := slices.IndexFunc(others, overlaps); at >= 0 {
				return engine.Error("ERR Prefix '" + prefix + "' overlaps with " + [...]string{"an existing", "another provided"}[kind] +
					" prefix '" + others[at] + "'. Prefixes for a single client must not overlap.")
			}
		}
	}
	return nil
}

func clientCaching(c *call) error {
	t := c.Client.Tracking()
	switch yes, no := c.Is(2, "yes"), c.Is(2, "no"); {
	case t == nil:
		return engine.Error("ERR CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled")
	case yes && !t.OptIn:
		return engine.Error("ERR CLIENT CACHING YES is only valid when tracking is enabled in OPTIN mode.")
	case no && !t.OptOut:
		return engine.Error("ERR CLIENT CACHING NO is only valid when tracking is enabled in OPTOUT mode.")
	case !yes && !no:
		return errSyntax
	}
	t.Caching = true
	c.Reply.OK()
	return nil
}

func redirectOf(client *engine.Client) int64 {
	if t := client.Tracking(); t != nil {
		return t.Redirect
	}
	return -1
}

func clientGetRedirect(c *call) error {
	c.Reply.Int(redirectOf(c.Client))
	return nil
}

func clientTrackingInfo(c *call) error {
	flags, prefixes := []string{"off"}, []string(nil)
	if t := c.Client.Tracking(); t != nil {
		prefixes = t.Prefixes
		flags = raisedFlags([]namedFlag{
			{"on", true}, {"bcast", t.Broadcast}, {"optin", t.OptIn}, {"caching-yes", t.OptIn && t.Caching},
			{"optout", t.OptOut}, {"caching-no", t.OptOut && t.Caching}, {"noloop", t.NoLoop}, {"broken_redirect", t.RedirectBroken},
		})
	}
	c.Reply.Map(3)
	c.Reply.String("flags")
	c.Reply.Set(len(flags))
	c.Reply.Strings(append(flags, "redirect")...)
	c.Reply.Int(redirectOf(c.Client))
	c.Reply.String("prefixes")
	c.Reply.Array(len(prefixes))
	c.Reply.Strings(prefixes...)
	return nil
}
