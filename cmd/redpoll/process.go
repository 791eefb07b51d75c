package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/coreos/go-systemd/v22/daemon"

	"github.com/redpoll/redpoll/internal/config"
	"github.com/redpoll/redpoll/internal/logging"
)

// settings returns the value of a setting.
type settings = func(name string) string

// A process acts on the settings that concern the program rather than the server in it.
type process struct {
	log        *logging.Log
	out        io.Writer
	syslog     logging.Syslog
	logs       []io.Closer // those besides standard output
	hideData   bool
	begun      bool
	supervised bool
	pidFile    pidFile
	oomScore   oomScore
	starter    *starter
}

func newProcess(stdout io.Writer) *process {
	return &process{log: logging.New(stdout), out: stdout, starter: findStarter()}
}

// configure is called before the server opens anything, and after each CONFIG SET.
func (p *process) configure(setting settings) error {
	if !p.begun {
		if err := p.begin(setting); err != nil {
			return err
		}
	}
	p.directLog(setting)
	p.hideData = setting("hide-user-data-from-log") == "yes"
	p.warn("cannot set oom-score-adj", p.oomScore.follow(setting))
	return nil
}

var errWantsDaemon = errors.New("the server is to run in the background")

func (p *process) begin(setting settings) error {
	p.begun, p.supervised = true, config.Supervised(setting)
	if setting("daemonize") == "yes" && !p.supervised && !isDaemon() {
		return errWantsDaemon
	}
	if path := pathOf(setting, "logfile"); path != "" {
		// A panic would otherwise go only to standard error, which a daemon lacks.
		file, err := logging.OpenFile(path, func(f *os.File) { _ = debug.SetCrashOutput(f, debug.CrashOptions{}) })
		if err != nil {
			return fmt.Errorf("cannot open the log file: %w", err)
		}
		p.out, p.logs = file, append(p.logs, file)
	}
	p.directLog(setting)
	if setting("syslog-enabled") == "yes" {
		system, err := logging.OpenSyslog(setting("syslog-ident"), setting("syslog-facility"))
		if p.warn("cannot reach syslog", err); err == nil {
			p.syslog, p.logs = system, append(p.logs, system)
		}
	}
	if setting("supervised") == "systemd" && !p.supervised {
		p.warn("cannot report to systemd", errors.New("NOTIFY_SOCKET is not set"))
	}
	p.notify("STATUS=Loading")
	if p.pidFile = pidFile(pathOf(setting, "pidfile")); !p.pidFile.namesALiveProcess() {
		_ = p.pidFile.write() // ready tries again, and reports a failure.
	}
	return nil
}

func (p *process) directLog(setting settings) {
	p.log.Direct(p.out, p.syslog, logging.Style{
		JSON:       setting("log-format") == "json",
		UnixMillis: setting("log-timestamp-format") == "milliseconds",
	})
}

// pathOf returns the file that a setting names, which like Redis's starts from dir.
func pathOf(setting settings, name string) string {
	cfg := config.Config{Dir: setting("dir")}
	return cfg.Path(setting(name))
}

// ready tells whoever waits that the data is loaded.
func (p *process) ready() {
	// The stock files name a place that only root can write to, and Redis starts regardless.
	p.warn("cannot write the pid file", p.pidFile.write())
	p.notify(daemon.SdNotifyReady + "\nSTATUS=Ready to accept connections")
	p.starter.report(nil)
}

// end follows the server's end, or its failure to start.
func (p *process) end(err error) {
	if err != nil && len(p.logs) > 0 {
		logging.Redacting(p.log.Logger(), func() bool { return p.hideData }).Error("exiting", "error", err)
	}
	p.notify(daemon.SdNotifyStopping)
	p.warn("cannot remove the pid file", p.pidFile.remove())
	for _, log := range p.logs {
		_ = log.Close() // There is nowhere left to tell.
	}
	if err != nil {
		p.starter.report(err)
	}
}

func (p *process) notify(state string) {
	if p.supervised {
		_, err := daemon.SdNotify(false, state)
		p.warn("cannot report to systemd", err)
	}
}

func (p *process) warn(message string, err error) {
	if err != nil {
		p.log.Logger().Warn(message, "error", err)
	}
}
