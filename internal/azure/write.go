package azure

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// Operation is work that Azure has accepted.
type Operation struct {
	// URL is where to poll it, or "". It may be signed, and so is a secret.
	URL string
	// Wait is how long Azure asks the client to leave it alone, or 0.
	Wait time.Duration
}

// Put sends a resource back as its [aks.Resource.Request] with some edits, on condition
// that its eTag still holds. It tries once: a second try must start from a new read, as
// counts move under an unchanged eTag.
func (c *Client) Put(ctx context.Context, r aks.Resource, edits ...func(jsondoc.Value) jsondoc.Value) (Operation, error) {
	body := r.Request()
	for _, edit := range edits {
		body = edit(body)
	}
	if aks.IsRedacted(body) {
		return Operation{}, &Error{Status: http.StatusBadRequest, Message: "akshift refuses to send a value that it has redacted"}
	}
	header := http.Header{}
	if etag := r.Doc.Get("eTag").Text(); etag != "" {
		header.Set("If-Match", etag)
	}
	return c.start(ctx, http.MethodPut, r.ID(), header, body)
}

// MergeTags adds tags to a resource, and leaves its others alone.
func (c *Client) MergeTags(ctx context.Context, id aks.ID, tags jsondoc.Value) (Operation, error) {
	body := jsondoc.Value{}.With("operation", jsondoc.String("Merge")).With("properties.tags", tags)
	operation, err := c.start(ctx, http.MethodPatch, id.Child("providers", string(aks.KindTags), "default"), nil, body)
	if err != nil {
		return Operation{}, fmt.Errorf("tagging %s: %w", id.Name(), err)
	}
	return operation, nil
}

// Abort asks Azure to stop the operation that is under way on a cluster.
func (c *Client) Abort(ctx context.Context, cluster aks.ID) (Operation, error) {
	return c.start(ctx, http.MethodPost, cluster, nil, jsondoc.Value{}, "abort")
}

func (c *Client) start(ctx context.Context, method string, id aks.ID, header http.Header, body jsondoc.Value, action ...string) (Operation, error) {
	address, err := c.address(id, id.Kind(), action...)
	if err != nil {
		return Operation{}, err
	}
	once := policy.WithRetryOptions(ctx, policy.RetryOptions{MaxRetries: -1, TryTimeout: 2 * time.Minute})
	reply, err := exchange(once, c.pipeline, method, address, header, body)
	if err != nil {
		return Operation{}, err
	}
	return Operation{cmp.Or(reply.header.Get("Azure-AsyncOperation"), reply.header.Get("Location")), retryAfter(reply.header)}, nil
}

// Progress is the state of an operation.
type Progress struct {
	// Status is Succeeded, Failed or Canceled once it has ended. Until then it is
	// any other text.
	Status string
	Ended  bool
	// Failure is Azure's explanation, if it ended and did not succeed.
	Failure string
	Wait    time.Duration
}

// Poll reads the state of the operation at a URL.
func (c *Client) Poll(ctx context.Context, address string) (Progress, error) {
	reply, err := exchange(ctx, c.pipeline, http.MethodGet, address, nil, jsondoc.Value{})
	if err != nil {
		return Progress{}, err
	}
	status := reply.body.Get("status")
	p := Progress{Status: tidy(status.Text()), Wait: retryAfter(reply.header)}
	switch {
	case status.Is("Failed", "Canceled"):
		// Only here does the error count. AKS also puts one beside Succeeded.
		cause := newError(reply.status, reply.body)
		p.Ended, p.Failure = true, cmp.Or(cause.Code, p.Status)+": "+cmp.Or(cause.Message, "Azure gave no reason")
	case status.Is("Succeeded"), status.Text() == "" && reply.status != http.StatusAccepted:
		p.Ended = true
	}
	return p, nil
}

// Kubeconfig returns a cluster's user credentials. The request is a POST, and
// changes nothing.
func (c *Client) Kubeconfig(ctx context.Context, cluster aks.ID) ([]byte, error) {
	address, err := c.address(cluster, aks.KindCluster, "listClusterUserCredential")
	if err != nil {
		return nil, err
	}
	body, err := send(ctx, c.pipeline, http.MethodPost, address, nil)
	if Answered(err, http.StatusForbidden) {
		return nil, errors.New("no kubeconfig context points to this cluster, and Azure refused to return its credentials: pass --context, or ask for the Azure Kubernetes Service Cluster User role")
	}
	if err != nil {
		return nil, fmt.Errorf("asking Azure for a kubeconfig: %w", err)
	}
	return base64.StdEncoding.DecodeString(body.Get("kubeconfigs.0.value").Text())
}

// AKSServer is the Entra ID application of every AKS API server.
const AKSServer = "6dae42f8-4368-4678-94ff-3960e28e3630"

// KubernetesToken returns a token that only AKS API servers accept.
func (c *Client) KubernetesToken(ctx context.Context) (token string, expires time.Time, err error) {
	got, err := c.session.kubernetesToken(ctx)
	return got.Token, got.ExpiresOn, err
}
