package server

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metricsServer struct {
	http *http.Server
	addr net.Addr
	done chan struct{}
}

// serveMetrics returns nil if metrics-addr is empty.
func (s *Server) serveMetrics() (*metricsServer, error) {
	const patience = 10 * time.Second
	address := s.engine.Config().MetricsAddr
	if address == "" {
		return nil, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("serve metrics: %w", err)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{s}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}))
	routes.HandleFunc("GET /healthz", s.check(func() error { return nil }))
	routes.HandleFunc("GET /readyz", s.check(s.engine.Unready))
	m := &metricsServer{addr: listener.Addr(), done: make(chan struct{}), http: &http.Server{
		Handler: routes, ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: 12 * patience, MaxHeaderBytes: 16 << 10,
	}}
	go func() {
		defer close(m.done)
		if err := m.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.engine.Logger.Error("no longer serving metrics", "error", err)
		}
	}()
	s.engine.Logger.Info("serving metrics", "address", m.addr.String())
	return m, nil
}

// MetricsAddr returns where metrics are served, or nil.
func (s *Server) MetricsAddr() net.Addr {
	if s.metrics == nil {
		return nil
	}
	return s.metrics.addr
}

func (m *metricsServer) close() {
	if m != nil {
		_ = m.http.Close() // There is nothing to lose with a scrape.
		<-m.done
	}
}

// check takes the lock, so it also shows that the server is not stuck.
func (s *Server) check(problem func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		err := errors.New("stopped")
		if s.engine.Inspect(func() { err = problem() }); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		} else {
			_, _ = io.WriteString(w, "ok\n") // The prober has gone.
		}
	}
}
