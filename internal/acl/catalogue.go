package acl

import (
	"slices"
	"strings"

	"github.com/redpoll/redpoll/internal/engine"
)

// A catalogue is what rules need to know of the commands.
type catalogue struct {
	byName map[string]*engine.Command // as registered, whatever rename-command says
	shapes []shape                    // by Command.ID
	keys   []engine.KeyUse            // room for those of one request
}

// A shape says which of a command's arguments the rules bear on.
type shape struct {
	hasKeys bool
	// onlyKey is the position of its key if it always has just one, and
	// mostNeeded all that any request does with that.
	onlyKey    int
	mostNeeded access
	channels   channelUse
}

type channelUse uint8

const (
	noChannels channelUse = iota
	publishes             // to its first argument
	joinsChannels
	joinsPatterns
)

func newCatalogue(table *engine.Table) catalogue {
	c := catalogue{byName: map[string]*engine.Command{}, shapes: make([]shape, table.Count())}
	for command := range table.Each {
		c.byName[command.Name], c.shapes[command.ID] = command, shapeOf(command)
	}
	return c
}

func shapeOf(command *engine.Command) (s shape) {
	switch command.Name {
	case "publish", "spublish":
		s.channels = publishes
	case "subscribe", "ssubscribe":
		s.channels = joinsChannels
	case "psubscribe":
		s.channels = joinsPatterns
	}
	s.hasKeys = slices.ContainsFunc(command.Keys, func(spec engine.KeySpec) bool { return spec.Flags&engine.NotKey == 0 })
	if s.hasKeys && len(command.Keys) == 1 && command.Keys[0].Last == 0 && !command.Keys[0].Counted {
		if s.onlyKey, s.mostNeeded = command.Keys[0].Index, accessFor(command.Keys[0].Flags); command.FindKeys != nil {
			s.mostNeeded = read | write
		}
	}
	return s
}

func categoryNames() []string { return (^engine.Categories(0)).Names() }

// findCategory returns 0 if there is none of that name.
func findCategory(name string) engine.Categories {
	if bit := slices.Index(categoryNames(), name); bit >= 0 {
		return 1 << bit
	}
	return 0
}

// Rules may name what only Redis, Valkey or their modules have. Such a rule is kept
// and does nothing. Any other unknown name is an error: "-flushal" must not pass.
const (
	foreignCategories = " json search timeseries bloom cuckoo cms topk tdigest "
	foreignCommands   = " arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget armset arnext" +
		" arop arring arscan arseek arset" +
		" vadd vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr vsim" +
		" clusterscan lolwut pfdebug pfselftest sentinel sflush trimslots" +
		" client|caching client|capa client|getredir client|import-source client|tracking client|trackinginfo" +
		" cluster|cancelslotmigrations cluster|flushslot cluster|getslotmigrations cluster|migrateslots" +
		" commandlog commandlog|get commandlog|help commandlog|len commandlog|reset" +
		" hotkeys hotkeys|get hotkeys|help hotkeys|reset hotkeys|start hotkeys|stop" +
		" module module|help module|list module|load module|loadex module|unload" +
		" script|debug script|show "
)

func isListed(list, name string) bool {
	return !hasSpace(name) && strings.Contains(list, " "+name+" ")
}

func (c *catalogue) isForeign(name string) bool {
	// Modules put a dot in their names. After a command of ours, it is a mistyped bar.
	if module, rest, _ := strings.Cut(name, "."); module != "" && rest != "" && !hasSpace(name) {
		return c.byName[module] == nil && !strings.Contains(module, "|")
	}
	return isListed(foreignCommands, name)
}

// hasForeignSubcommands tells a container that only others have from a plain command.
func hasForeignSubcommands(name string) bool { return strings.Contains(foreignCommands, " "+name+"|") }
