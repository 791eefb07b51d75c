package config

import (
	"errors"
	"os"
	"slices"
)

// Only the program acts on these, since they concern its whole process.
var serviceSettings = []setting{
	{name: "daemonize", initial: "no", kind: yesNo, change: atStart, help: "Go into the background once the data is loaded, unless supervised."},
	{name: "supervised", initial: "no", kind: oneOf("upstart", "systemd", "auto", "no"), change: atStart, only: only("no", "systemd", "auto"),
		help: "Service manager to tell when ready."},
	{name: "pidfile", kind: freeText, change: atStart, help: "File to write the process id to."},
	{name: "logfile", kind: freeText, change: atStart, help: "File to log to; empty means standard output."},
	{name: "log-format", initial: "legacy", kind: oneOf("legacy", "logfmt", "json"), help: "Form of the log's lines; legacy is the same as logfmt."},
	{name: "log-timestamp-format", initial: "legacy", kind: oneOf("legacy", "iso8601", "milliseconds"),
		help: "Form of the log's times; legacy is the same as iso8601."},
	{name: "syslog-enabled", initial: "no", kind: yesNo, change: atStart, help: "Log to syslog as well."},
	{name: "syslog-ident", initial: "redis", kind: freeText, change: atStart, help: "Program name in syslog."},
	{name: "syslog-facility", initial: "local0", kind: syslogFacility, change: atStart, help: "Facility in syslog."},
	{name: "oom-score-adj", initial: "no", kind: oneOf("no", "yes", "relative", "absolute"),
		help: "Steer Linux's out-of-memory killer; yes and relative add to the score that the process began with."},
	{name: "oom-score-adj-values", initial: "0 200 800", kind: oomScores, help: "Its scores for a master and a replica. The third is unused."},
}

// Supervised reports whether systemd awaits the process's reports, given the settings by name.
func Supervised(setting func(name string) string) bool {
	return setting("supervised") != "no" && os.Getenv("NOTIFY_SOCKET") != ""
}

// CheckEmbedded refuses the settings that a server cannot honour inside another's program.
func (c *Config) CheckEmbedded() error {
	qualifiers := []string{"log-timestamp-format", "syslog-ident", "syslog-facility", "oom-score-adj-values"}
	for _, s := range serviceSettings {
		if s.read(c) != s.initial && !slices.Contains(qualifiers, s.name) {
			return settingError(s.name, errors.New("not supported in an embedded server, which leaves the process and its log to its host"))
		}
	}
	return nil
}

var syslogFacility = oneOf("user", "local0", "local1", "local2", "local3", "local4", "local5", "local6", "local7")
