package twin

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// Fault is a reply that takes the place of the real one. The request that it
// answers is recorded, and has no effect unless the fault lands.
type Fault struct {
	// Method is the HTTP method to match, or "" for any.
	Method string
	// PathContains and PathEndsWith match the path in any letter case.
	PathContains, PathEndsWith string

	// Status is 500 if left out.
	Status int
	Header http.Header
	// Body is sent as it is. If left out, it is an error in ARM's form.
	Body string

	// HangUp closes the connection with no reply at all.
	HangUp bool
	// Lands lets the request take effect first.
	Lands bool

	// After is how many matching requests pass before the fault starts.
	After int
	// Times is how many requests the fault answers, or 0 for all.
	Times int
}

// Inject adds a fault. Of several that match a request, the oldest answers.
func (s *Server) Inject(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &f)
}

// fault returns the first fault that matches, or nil, and counts the use.
func (s *Server) fault(req Request) *Fault {
	i := slices.IndexFunc(s.faults, func(f *Fault) bool { return f.matches(req) })
	if i < 0 {
		return nil
	}
	f := s.faults[i]
	switch {
	case f.After > 0:
		f.After--
		return nil
	case f.Times == 1:
		s.faults = slices.Delete(s.faults, i, i+1)
	case f.Times > 1:
		f.Times--
	}
	return f
}

// ExpireTokens makes the twin refuse every token that it has given out.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.token = newToken(s.tenant)
}

func (f *Fault) matches(req Request) bool {
	path := strings.ToLower(req.Path)
	return (f.Method == "" || f.Method == req.Method) &&
		strings.Contains(path, strings.ToLower(f.PathContains)) &&
		strings.HasSuffix(path, strings.ToLower(f.PathEndsWith))
}

func (f *Fault) reply() reply {
	status := cmp.Or(f.Status, http.StatusInternalServerError)
	code := strings.ReplaceAll(http.StatusText(status), " ", "")
	body := cmp.Or(f.Body, armError(status, code, "The local ARM simulator injected this fault.").body)
	return reply{status: status, header: f.Header, body: body, hangUp: f.HangUp}
}
