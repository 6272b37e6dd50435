// Package twin is a local Azure Resource Manager (ARM): it serves clusters over
// loopback TLS to Terraform and to akshift's own client, takes writes, runs
// operations over time, applies AKS's documented refusals, and can inject faults.
//
// The twin is a model. It shows what a tool would send, not what Azure accepts.
package twin

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"github.com/akshift/akshift/internal/aks"
)

// Server is a running twin. Its methods are safe for concurrent use.
type Server struct {
	host         string // 127.0.0.1:PORT
	subscription string
	certificate  *certificate
	server       *http.Server
	client       *http.Client

	mu       sync.Mutex
	tenant   string
	token    string
	store    store
	requests []Request
	faults   []*Fault

	buckets    map[string]*rate.Limiter
	behaviour  Behaviour
	operations []*operation
	// facts holds the clusters as they were given, for their roles and quotas.
	facts []*aks.Cluster
	// versions counts the eTags given out.
	versions int
}

// Start serves the clusters, each with its related resources, on a free
// loopback port. The caller must close the server.
func Start(clusters ...*aks.Cluster) (*Server, error) {
	certificate, err := newCertificate()
	if err != nil {
		return nil, fmt.Errorf("creating the certificate of the local ARM simulator: %w", err)
	}
	listener, err := tls.Listen("tcp", "127.0.0.1:0", certificate.server)
	if err != nil {
		os.Remove(certificate.file)
		return nil, fmt.Errorf("starting the local ARM simulator: %w", err)
	}
	s := &Server{
		host:         listener.Addr().String(),
		subscription: emptySubscription,
		tenant:       tenantID,
		token:        newToken(tenantID),
		certificate:  certificate,
		client:       &http.Client{Transport: &http.Transport{TLSClientConfig: certificate.client}},
		store:        store{},
		buckets:      map[string]*rate.Limiter{},
		facts:        clusters,
	}
	if len(clusters) > 0 {
		s.subscription = clusters[0].ID().Subscription()
	}
	for _, c := range clusters {
		s.Put(c.Resource)
		s.Put(c.Related...)
	}
	// A client that hangs up in a handshake must not write on the user's screen.
	s.server = &http.Server{Handler: s, ErrorLog: log.New(io.Discard, "", 0)}
	go s.server.Serve(listener) //nolint:errcheck // It returns only when closed.
	return s, nil
}

// Close stops the server and removes its certificate file.
func (s *Server) Close() {
	s.client.CloseIdleConnections()
	s.server.Close()
	os.Remove(s.certificate.file)
}

// URL returns the address of the server, with no path.
func (s *Server) URL() string { return "https://" + s.host }

// Client returns an HTTP client that trusts this server and no other.
func (s *Server) Client() *http.Client { return s.client }

// Env returns, as KEY=VALUE, the variables that point azurerm and akshift at
// the server, in the subscription of its first cluster.
func (s *Server) Env() []string {
	return []string{
		"ARM_METADATA_HOSTNAME=" + s.host,
		"SSL_CERT_FILE=" + s.certificate.file,
		"ARM_SUBSCRIPTION_ID=" + s.subscription,
		"ARM_TENANT_ID=" + tenantID,
		"ARM_CLIENT_ID=" + clientID,
		"ARM_CLIENT_SECRET=twin-takes-any-secret",
		"ARM_USE_CLI=false",
		"ARM_USE_MSI=false",
		"ARM_USE_OIDC=false",
		// azurerm 5 refuses to start with the older ARM_PROVIDER_ENHANCED_VALIDATION.
		"ARM_PROVIDER_ENHANCED_VALIDATION_LOCATIONS=false",
		"ARM_PROVIDER_ENHANCED_VALIDATION_RESOURCE_PROVIDERS=false",
		"ARM_RESOURCE_PROVIDER_REGISTRATIONS=none",
	}
}

// Put stores documents as they are, each in the place of the one with its ID,
// as if someone had changed Azure out of band. A pool, subnet or peering goes
// into its parent's document.
func (s *Server) Put(resources ...aks.Resource) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range resources {
		s.store.put(r)
	}
}

// Getenv returns one of the variables of [Server.Env], and "" for any other.
func (s *Server) Getenv(name string) string {
	for _, entry := range s.Env() {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Get returns a document as the twin holds it.
func (s *Server) Get(id aks.ID) (aks.Resource, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.get(id)
}
