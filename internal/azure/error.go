package azure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
)

// ErrOffline is why Azure was not asked, where there is no client.
var ErrOffline = errors.New("the cluster was read from a file")

// Error is a reply from Azure other than success.
type Error struct {
	Status int
	// Code is Azure's name for the error, such as AuthorizationFailed. It is
	// empty if the reply had none, and so is Message.
	Code string
	// Message is Azure's text, on one line, cut short and with no secret in it.
	Message string
	// RetryAfter is how long Azure asks the client to wait, or 0.
	RetryAfter time.Duration

	write bool
}

// Transient reports whether the same request may succeed later, given that it
// failed with err. A conflict with another operation is, and a lock is not.
func Transient(err error) bool {
	e, refused := errors.AsType[*Error](err)
	if !refused {
		return err != nil && !errors.Is(err, context.Canceled)
	}
	switch e.Status {
	case http.StatusConflict:
		return e.Code != "ScopeLocked"
	case http.StatusUnauthorized, http.StatusRequestTimeout, http.StatusPreconditionFailed, http.StatusTooManyRequests:
		return true
	}
	return e.Status >= http.StatusInternalServerError
}

// RetryAfter returns how long the refusal in err asks the client to wait, or 0.
func RetryAfter(err error) time.Duration {
	if e, refused := errors.AsType[*Error](err); refused {
		return e.RetryAfter
	}
	return 0
}

// Answered reports whether err is Azure's reply with this status.
func Answered(err error, status int) bool {
	e, refused := errors.AsType[*Error](err)
	return refused && e.Status == status
}

// linkedAuthorizationFailed is the code for a write that names a subnet, an identity
// or the like which the caller may not use.
const linkedAuthorizationFailed = "LinkedAuthorizationFailed"

// newError reads both forms of body: ARM's gateway wraps the code and message
// in "error", and AKS does not.
func newError(status int, body jsondoc.Value) *Error {
	if wrapped := body.Get("error"); wrapped.Type() == jsondoc.TypeObject {
		body = wrapped
	}
	code, message := body.Get("code").Text(), body.Get("message").Text()
	// This message is long, and names what is missing only at its end.
	if _, missing, ok := strings.Cut(message, "; however, it "); ok && code == linkedAuthorizationFailed {
		message = "The client " + missing
	}
	return &Error{Status: status, Code: tidy(code), Message: tidy(message)}
}

// Error gives the cause and, where there is one, the remedy.
func (e *Error) Error() string {
	text := e.summary()
	if e.Message != "" {
		text += ": " + e.Message
	}
	if remedy := e.remedy(); remedy != "" {
		text += ". " + remedy
	}
	return text
}

// summary leaves out the message, which may name the user or vary between runs.
func (e *Error) summary() string {
	return fmt.Sprintf("%d %s", e.Status, cmp.Or(e.Code, http.StatusText(e.Status)))
}

// reason is the summary, with the message where the code says little without it.
func (e *Error) reason() string {
	if e.Message != "" && (e.Status == http.StatusBadRequest || e.Status == http.StatusConflict) {
		return e.summary() + ": " + strings.TrimSuffix(e.Message, ".")
	}
	return e.summary()
}

func (e *Error) remedy() string {
	switch {
	case e.Code == "InvalidAuthenticationTokenTenant":
		return "Log in to the subscription's tenant; with the Azure CLI, pass --subscription"
	case e.Code == "InvalidApiVersionParameter", e.Code == "NoRegisteredProviderFound":
		return "Pass --api-version with an API version that this cloud supports"
	case e.Code == linkedAuthorizationFailed:
		return "Ask for a role that grants that action on that resource. An update needs it on every subnet, identity or other resource that it references, even if the reference is unchanged"
	case e.Code == "RequestDisallowedByPolicy":
		return "Azure Policy denied the request, and no role overrides that: comply with the policy, or ask for an exemption"
	case e.Status == http.StatusUnauthorized:
		return "Log in again"
	case e.Status == http.StatusForbidden && e.write:
		return "Ask for a role that allows this write, such as Azure Kubernetes Service Contributor Role"
	case e.Status == http.StatusForbidden:
		return "Ask for the Reader role on that scope"
	case e.Status == http.StatusNotFound:
		return "Check the name, the resource group and the subscription"
	case e.Status == http.StatusTooManyRequests:
		return "Azure is throttling requests: try again in a few minutes"
	case e.Status >= http.StatusInternalServerError:
		return "This is a server error in Azure: try again"
	case e.Status < http.StatusBadRequest && e.Status >= http.StatusMultipleChoices:
		return "akshift does not follow redirects: check whether a proxy is intercepting the request"
	}
	return ""
}

// unregistered reports whether err says that the subscription has never turned
// on a resource provider, and so has none of its resources.
func unregistered(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && jsondoc.String(e.Code).Is("MissingSubscriptionRegistration", "MissingRegistrationForResourceProvider", "SubscriptionNotRegistered")
}

// maxMessage is the most characters of another program's text that are kept.
const maxMessage = 400

// tidy makes another program's text safe to print as part of a sentence: one
// short line, with no control characters, secrets or queries of URLs.
func tidy(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	for i, word := range words {
		if address, _, signed := strings.Cut(word, "?"); signed && strings.Contains(address, "://") {
			words[i] = address
		}
	}
	line := []rune(strings.TrimRight(aks.RedactText(strings.Join(words, " ")), ". "))
	if len(line) > maxMessage {
		return string(line[:maxMessage]) + " […]"
	}
	return string(line)
}
