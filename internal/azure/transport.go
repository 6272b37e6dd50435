package azure

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// transport sends every request, those of the login included. It follows no
// redirect, and keeps queries, which may be signed, out of errors and the log.
type transport struct {
	client http.Client
	debug  *log.Logger
}

func newTransport(config Config, env environment) (*transport, error) {
	t := &transport{debug: log.New(io.Discard, "", 0)}
	if config.Debug != nil {
		t.debug.SetOutput(config.Debug)
	}
	if config.HTTPClient != nil {
		t.client = *config.HTTPClient
	} else {
		var err error
		if t.client.Transport, err = connections(env); err != nil {
			return nil, err
		}
	}
	t.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return t, nil
}

// Do implements the SDK's Transporter.
func (t *transport) Do(req *http.Request) (*http.Response, error) {
	shown := url.URL{Scheme: req.URL.Scheme, Host: req.URL.Host, Path: req.URL.Path}
	if version := req.URL.Query().Get("api-version"); version != "" {
		shown.RawQuery = url.Values{"api-version": {version}}.Encode()
	}
	start := time.Now()
	resp, err := t.client.Do(req)
	took := time.Since(start).Round(time.Millisecond)
	if err == nil {
		t.debug.Printf("%s %s: %d in %s", req.Method, &shown, resp.StatusCode, took)
		return resp, nil
	}

	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	t.debug.Printf("%s %s: %v after %s", req.Method, &shown, err, took)
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return nil, finalError{fmt.Errorf("cannot verify the TLS certificate of %s: %w. If a proxy inspects TLS, set SSL_CERT_FILE to its CA certificate", shown.Host, err)}
	}
	return nil, fmt.Errorf("cannot reach %s: %w. Check the network and HTTPS_PROXY", shown.Host, err)
}

// finalError is a failure that trying again will not cure.
type finalError struct{ error }

// NonRetriable tells the SDK's retry policy so.
func (finalError) NonRetriable() {}

// connections trusts SSL_CERT_FILE beside the system's roots, which Go by itself does
// not do on macOS or Windows.
func connections(env environment) (http.RoundTripper, error) {
	if !env.has("SSL_CERT_FILE") {
		return trusting(nil), nil
	}
	data, err := env.file("SSL_CERT_FILE")
	if err != nil {
		return nil, err
	}
	named := x509.NewCertPool()
	if !named.AppendCertsFromPEM(data) {
		return nil, errors.New("the file in SSL_CERT_FILE contains no PEM certificate")
	}
	return &widening{narrow: trusting(named), wide: sync.OnceValue(func() http.RoundTripper {
		all, err := x509.SystemCertPool()
		if err != nil {
			all = x509.NewCertPool()
		}
		all.AppendCertsFromPEM(data)
		return trusting(all)
	})}, nil
}

// trusting returns a transport for some roots. Nil stands for the system's.
func trusting(roots *x509.CertPool) http.RoundTripper {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     &tls.Config{RootCAs: roots},
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConnsPerHost: maxInFlight,
		ForceAttemptHTTP2:   true,
		// All requests share one connection. With no pings, every retry would go into a dead one.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 15 * time.Second},
	}
}

// widening turns to a transport with more roots once a certificate needs them. Parsing
// those of the system takes as long as reading a cluster.
type widening struct {
	narrow  http.RoundTripper
	wide    func() http.RoundTripper
	widened atomic.Bool
}

// RoundTrip implements [http.RoundTripper].
func (w *widening) RoundTrip(req *http.Request) (*http.Response, error) {
	if w.widened.Load() || req.Body != nil && req.GetBody == nil {
		return w.wide().RoundTrip(req)
	}
	resp, err := w.narrow.RoundTrip(req)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); !untrusted {
		return resp, err
	}
	// The handshake failed, so nothing was sent.
	w.widened.Store(true)
	again := req.Clone(req.Context())
	if req.Body != nil {
		if again.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return w.wide().RoundTrip(again)
}
