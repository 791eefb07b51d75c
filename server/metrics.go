package server

type metricsServer struct{}

func (s *Server) serveMetrics() (*metricsServer, error) { return nil, nil }

func (*metricsServer) close() {}
