package config

var serviceSettings = []setting{
	{name: "daemonize", initial: "no", kind: yesNo, change: atStart, only: only("no"), help: "Detach from the terminal."},
	{name: "supervised", initial: "no", kind: oneOf("upstart", "systemd", "auto", "no"), change: atStart, only: only("no"),
		help: "Service manager to tell when ready."},
	{name: "pidfile", kind: freeText, change: atStart, only: only(""), help: "File to write the process id to."},
	{name: "logfile", kind: freeText, change: atStart, only: only(""), help: "File to log to; empty means standard output."},
	{name: "syslog-enabled", initial: "no", kind: yesNo, change: atStart, only: only("no"), help: "Log to syslog as well."},
	{name: "syslog-ident", initial: "redis", kind: freeText, change: atStart, help: "Program name in syslog."},
	{name: "syslog-facility", initial: "local0", kind: syslogFacility, change: atStart, help: "Facility in syslog."},
	{name: "oom-score-adj", initial: "no", kind: oneOf("no", "yes", "relative", "absolute"), only: only("no"),
		help: "Steer the kernel's out-of-memory killer."},
	{name: "oom-score-adj-values", initial: "0 200 800", kind: oomScores, help: "Its scores for a master, a replica and a child process."},
}

var featureSettings = []setting{
	{name: "aof-timestamp-enabled", initial: "no", kind: yesNo, only: only("no"), help: "Note the time in the AOF."},
	{name: "locale-collate", kind: freeText, only: only("", "C", "POSIX"), help: "Locale for ordering text. Redpoll orders by bytes."},
}

var syslogFacility = oneOf("user", "local0", "local1", "local2", "local3", "local4", "local5", "local6", "local7")
