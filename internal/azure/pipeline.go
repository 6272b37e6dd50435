package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"

	"github.com/akshift/akshift/internal/jsondoc"
)

// maxInFlight keeps a client's burst under the 60 requests that AKS allows.
const maxInFlight = 32

// retries covers 408, 429, 5xx and failures of the network. It waits as long as
// Retry-After says, up to MaxRetryDelay, and otherwise some seven seconds in all.
var retries = policy.RetryOptions{
	MaxRetries:    4,
	RetryDelay:    250 * time.Millisecond,
	MaxRetryDelay: 2 * time.Minute,
	TryTimeout:    time.Minute,
}

// newPipeline returns the pipeline for ARM. It is not the SDK's own for ARM,
// which registers resource providers unasked, and that is a write.
func newPipeline(c cloud, session *session, options policy.ClientOptions) runtime.Pipeline {
	options.PerCallPolicies = []policy.Policy{onlyHost{c.endpoint}, renewing{session}}
	options.PerRetryPolicies = []policy.Policy{new(pacing), runtime.NewBearerTokenPolicy(session, c.scopes(), nil), make(slots, maxInFlight)}
	return pipeline(options)
}

// plainPipeline returns a pipeline that adds no token.
func (l login) plainPipeline() runtime.Pipeline { return pipeline(l.options) }

func pipeline(options policy.ClientOptions) runtime.Pipeline {
	options.Telemetry.Disabled = true
	return runtime.NewPipeline("", "", runtime.PipelineOptions{}, &options)
}

// onlyHost refuses, before a token is added, a request to any other host.
type onlyHost struct{ *url.URL }

// Do implements [policy.Policy].
func (want onlyHost) Do(req *policy.Request) (*http.Response, error) {
	got := req.Raw().URL
	if got.Scheme != "https" || !strings.EqualFold(got.Hostname(), want.Hostname()) || cmp.Or(got.Port(), "443") != cmp.Or(want.Port(), "443") {
		return nil, fmt.Errorf("refusing to follow a link to %s://%s: the access token may only be sent to https://%s", got.Scheme, got.Host, want.Host)
	}
	return req.Next()
}

// slots bounds the requests in flight. One that waits to retry holds no slot.
type slots chan struct{}

// Do implements [policy.Policy].
func (s slots) Do(req *policy.Request) (*http.Response, error) {
	select {
	case s <- struct{}{}:
		defer func() { <-s }()
		return req.Next()
	case <-req.Raw().Context().Done():
		return nil, req.Raw().Context().Err()
	}
}

// renewing logs in anew when Azure refuses a token that the login library takes
// for valid, and repeats a read once.
type renewing struct{ *session }

// Do implements [policy.Policy].
func (r renewing) Do(req *policy.Request) (*http.Response, error) {
	resp, err := req.Clone(req.Raw().Context()).Next()
	if err != nil || resp.StatusCode != http.StatusUnauthorized || r.renew() != nil || req.Raw().Method != http.MethodGet {
		return resp, err
	}
	runtime.Drain(resp)
	return req.Next()
}

// response is a reply of success.
type response struct {
	status int
	header http.Header
	// body is absent unless it was JSON.
	body jsondoc.Value
}

// exchange makes a request, with a body if that exists. A refusal is an [*Error].
func exchange(ctx context.Context, p runtime.Pipeline, method, address string, header http.Header, body jsondoc.Value) (response, error) {
	req, err := runtime.NewRequest(ctx, method, address)
	if err != nil {
		return response{}, errors.New("refusing to follow a link that is not a valid URL") // err quotes it, query and all.
	}
	req.Raw().Header.Set("Accept", "application/json")
	req.Raw().Header.Set("User-Agent", "akshift")
	maps.Copy(req.Raw().Header, header)
	if body.Exists() {
		if err := req.SetBody(streaming.NopCloser(strings.NewReader(body.String())), "application/json"); err != nil {
			return response{}, err
		}
	}
	resp, err := p.Do(req)
	if err != nil {
		return response{}, err
	}
	defer resp.Body.Close()
	data, err := runtime.Payload(resp)
	if err != nil {
		return response{}, err
	}
	reply := response{status: resp.StatusCode, header: resp.Header}
	reply.body, _ = jsondoc.Parse(data) // The caller knows whether it needs one.
	if reply.status >= http.StatusMultipleChoices {
		refusal := newError(reply.status, reply.body)
		refusal.RetryAfter, refusal.write = retryAfter(resp.Header), method != http.MethodGet
		return response{}, refusal
	}
	return reply, nil
}

// send makes a request with no body, and returns the JSON object of a 200.
func send(ctx context.Context, p runtime.Pipeline, method, address string, header http.Header) (jsondoc.Value, error) {
	reply, err := exchange(ctx, p, method, address, header, jsondoc.Value{})
	switch {
	case err != nil:
		return jsondoc.Value{}, err
	case reply.status != http.StatusOK:
		return jsondoc.Value{}, newError(reply.status, reply.body)
	case reply.body.Type() != jsondoc.TypeObject:
		u, _ := url.Parse(address)
		return jsondoc.Value{}, fmt.Errorf("the response from %s is not a JSON object. Check whether a proxy is intercepting the request", u.Host)
	}
	return reply.body, nil
}

// retryAfter returns how long a reply asks the client to wait, or 0.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(text); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

// parseHTTPS parses a URL to which a secret will be sent. Its error continues a
// sentence, and does not quote the URL.
func parseHTTPS(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" || u.Host == "" {
		return nil, errors.New("is not an https URL")
	}
	return u, nil
}
