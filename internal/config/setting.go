package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redpoll/redpoll/internal/resp"
)

// A setting is one row of the table.
type setting struct {
	name    string
	alias   string // An older spelling.
	initial string // The default, as CONFIG GET prints it.
	kind    kind
	change  change
	field   field    // Unset when the server never reads the setting.
	only    []string // When set, every other value asks for missing behaviour.
	hidden  bool     // CONFIG GET shows it only if asked by name.
	help    string
}

// change says whether CONFIG SET may alter a setting.
type change uint8

const (
	live change = iota
	atStart
	restated  // As atStart, but unknown to tools that set back whatever CONFIG GET gave, so its present value is accepted.
	protected // It names a path, so enable-protected-configs decides.
)

// Status says what a setting does in Redpoll.
type Status uint8

const (
	// Working settings do what their help says.
	Working Status = iota
	// NoEffect settings tune parts of Redis that have no counterpart here.
	NoEffect
	// NotBuilt settings belong to features that Redpoll lacks.
	NotBuilt
)

type topic struct {
	title    string
	status   Status
	settings []setting
}

var topics = []topic{
	{"Listening", Working, listenSettings},
	{"Clients", Working, clientSettings},
	{"Server", Working, serverSettings},
	{"Persistence", Working, persistenceSettings},
	{"Replication", Working, replicationSettings},
	{"Scripts, streams and caching", Working, dataSettings},
	{"Memory limits", Working, memorySettings},
	{"Access control", Working, accessSettings},
	{"TLS", Working, tlsSettings},
	{"Monitoring", Working, monitoringSettings},
	{"Running as a service", Working, serviceSettings},
	{"Encodings", NoEffect, encodingSettings},
	{"Freeing and defragmenting", NoEffect, upkeepSettings},
	{"Threads and the process", NoEffect, processSettings},
	{"Files", NoEffect, fileTuningSettings},
	{"Full syncs", NoEffect, syncTuningSettings},
	{"TLS tuning", NoEffect, tlsTuningSettings},
	{"Redis's unlisted settings", NoEffect, hide(unlistedSettings)},
	{"Valkey's tuning", NoEffect, hide(valkeyTuningSettings)},
	{"Cluster", NotBuilt, clusterSettings},
	{"Other features", NotBuilt, featureSettings},
	{"Features of Valkey and of older Redis", NotBuilt, hide(foreignFeatureSettings)},
}

func hide(table []setting) []setting {
	table = slices.Clone(table)
	for i := range table {
		table[i].hidden = true
	}
	return table
}

var settings, settingsByName = indexTopics()

func indexTopics() ([]*setting, map[string]*setting) {
	var all []*setting
	byName := map[string]*setting{}
	for _, t := range topics {
		for i := range t.settings {
			s := &t.settings[i]
			all = append(all, s)
			for _, name := range s.names() {
				byName[name] = s
			}
		}
	}
	for other, name := range valkeyNames {
		byName[other] = byName[name]
	}
	return all, byName
}

func find(name string) *setting { return settingsByName[resp.Lower(name)] }

func (s *setting) names() []string {
	if s.alias == "" {
		return []string{s.name}
	}
	return []string{s.name, s.alias}
}

func (s *setting) read(c *Config) string {
	if s.field.get != nil {
		return s.field.get(c)
	}
	if text, changed := c.texts[s.name]; changed {
		return text
	}
	return s.initial
}

func (s *setting) apply(c *Config, text string) error {
	value, err := s.admit(text)
	if err != nil {
		return err
	}
	if s.field.set != nil {
		s.field.set(c, value)
	} else {
		c.texts[s.name] = value
	}
	return nil
}

// admit parses text and refuses a value that Redpoll cannot honour.
func (s *setting) admit(text string) (string, error) {
	value, err := s.kind.parse(text)
	if err != nil {
		return "", err
	}
	if s.only != nil && !slices.Contains(s.only, value) {
		return "", fmt.Errorf("this value is not supported by Redpoll, which accepts only %s", quoteAll(s.only))
	}
	return value, nil
}

func only(values ...string) []string { return values }

func quoteAll(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(value)
	}
	return strings.Join(quoted, ", ")
}
