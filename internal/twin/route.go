package twin

import (
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/poll"
)

// ServeHTTP answers a request, with or without a network in between.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	req := readRequest(r)

	s.mu.Lock()
	s.requests = append(s.requests, req)
	rep, latency := s.route(req, r.Header), s.behaviour.Latency
	s.mu.Unlock()

	if poll.Sleep(r.Context(), latency) != nil {
		return
	}
	if rep.hangUp {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	maps.Copy(w.Header(), rep.header)
	w.WriteHeader(rep.status)
	_, _ = io.WriteString(w, rep.body) // A client that left needs no reply.
}

// route answers a request. It and all that it calls run under s.mu.
func (s *Server) route(req Request, header http.Header) reply {
	if refusal, throttled := s.throttle(req); throttled {
		return refusal
	}
	fault := s.fault(req)
	if fault == nil {
		return s.answer(req, header)
	}
	if fault.Lands {
		s.answer(req, header)
	}
	return fault.reply()
}

func (s *Server) answer(req Request, header http.Header) reply {
	get := req.Method == http.MethodGet
	switch {
	case get && req.Path == "/metadata/endpoints":
		return s.endpoints()
	case get && strings.HasSuffix(req.Path, discoveryPath):
		return s.discovery(strings.TrimSuffix(req.Path, discoveryPath))
	case req.asksToken():
		return s.grant()

	case header.Get("Authorization") != "Bearer "+s.token:
		return armError(http.StatusUnauthorized, "InvalidAuthenticationToken", "The access token is missing, or was not issued by this local ARM simulator.")
	case req.Query.Get("api-version") == "":
		return armError(http.StatusBadRequest, "MissingApiVersionParameter", "Every request needs an api-version.")

	case get && req.Path == "/subscriptions":
		return s.subscriptions()
	case req.asksGraph():
		return s.graph(req)
	case req.asksCredential():
		return s.credential(req)
	case req.Method == http.MethodPost && strings.EqualFold(req.id().Name(), "abort"):
		return s.abort(req)
	case req.Method == http.MethodPatch && req.id().Kind() == aks.KindTags:
		return s.mergeTags(req)
	case get && req.id().Kind() == kindOperation:
		return s.poll(req)
	case get && strings.EqualFold(req.id().Name(), "usages"):
		return s.usages(req)
	case get && strings.EqualFold(req.id().Name(), "roleAssignments"):
		return s.roleAssignments(req)
	case get && strings.Contains(strings.ToLower(req.Path), "/roledefinitions"):
		return s.roleDefinitions(req)
	case get && req.id().Equal(req.id().SubscriptionID().Child("providers")):
		return resourceProviders()
	case get && strings.EqualFold(req.id().Name(), "associations"):
		return s.associations(req.id().Child("item").Parent())
	case get && req.id() == req.id().SubscriptionID():
		return success(s.describeSubscription(req.id()))
	case req.Method == http.MethodDelete && req.id().Kind() == aks.KindGroup:
		return s.deleteGroup(req.id())
	case get && req.id().Name() == "resources" && req.id().Child("item").Parent().Kind() == aks.KindGroup:
		return s.contents(req.id().GroupID())
	case get && req.id().Valid():
		s.advance(req.id())
		return s.get(req.id())
	case get && req.id().Child("item").Valid():
		return s.list(req)
	case (req.Method == http.MethodPut || req.Method == http.MethodPatch) && req.id().Valid():
		return s.write(req, header.Get("If-Match"))
	}
	return armError(http.StatusBadRequest, "NotModelled", "akshift's local ARM simulator does not support %s.", req)
}
