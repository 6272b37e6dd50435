package azure

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/jsondoc"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

// stage is an updater and a twin with one cluster, on synctest's clock.
type stage struct {
	*testing.T
	*twin.Server
	Updater
	cluster *aks.Cluster
	notes   []string
	// ifMatch is that header of the last write.
	ifMatch string
}

const interval = 15 * time.Second

func onStage(t *testing.T, name string, test func(*stage)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		s := &stage{cluster: testenv.Edit(example(t, "payments-prod.json"), testenv.Edits{"/eTag": `"first"`})}
		s.Server = serve(t, s.cluster)
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			transport := roundTripper(func(req *http.Request) (*http.Response, error) {
				if req.Method == http.MethodPut {
					s.ifMatch = req.Header.Get("If-Match")
				}
				if req.URL.Path == "/slow" { // An operation of six minutes, which asks for two hours.
					body := fmt.Sprintf(`{"status": %q}`, map[bool]string{true: "Succeeded", false: "InProgress"}[time.Since(start) >= 6*time.Minute])
					return &http.Response{StatusCode: http.StatusOK, Header: after(7200), Body: io.NopCloser(strings.NewReader(body)), Request: req}, nil
				}
				return direct{s.Server}.RoundTrip(req)
			})
			s.Updater = Updater{
				Client:   connect(t, Config{Getenv: s.Getenv, HTTPClient: &http.Client{Transport: transport}}),
				Interval: interval,
				Note:     func(format string, args ...any) { s.notes = append(s.notes, fmt.Sprintf(format, args...)) },
			}
			s.T = t
			test(s)
		})
	})
}

func after(seconds int) http.Header { return http.Header{"Retry-After": {fmt.Sprint(seconds)}} }

// stale has some reads of the cluster, after the first few, show it as it began with edits.
func (s *stage) stale(skip, times int, edits testenv.Edits) {
	body := edits.On(s.cluster.Resource).Doc.String()
	s.Inject(twin.Fault{Method: http.MethodGet, PathEndsWith: string(s.cluster.ID()), Status: http.StatusOK, Body: body, After: skip, Times: times})
}

// tagging is an update that adds a tag.
func tagging() Update {
	return Update{
		Edit:  func(doc jsondoc.Value) jsondoc.Value { return doc.With("tags.moved", jsondoc.String("yes")) },
		Shown: func(c *aks.Cluster) bool { return c.Doc.Get("tags.moved").Exists() },
	}
}

var (
	errUnexpected = errors.New("not as planned")
	failedState   = testenv.Edits{"provisioningState": `"Failed"`}
)

func TestTheETagGoesInTheHeaderAlone(t *testing.T) {
	onStage(t, "tagging", func(s *stage) {
		_, _, err := s.Apply(s.Context(), s.cluster.ID(), tagging())
		if sent := s.Updates(s.cluster.ID()); err != nil || len(sent) != 1 || sent[0].Has("eTag") || s.ifMatch != "first" {
			s.Errorf("it sent %v under %q, and ended with %v", sent, s.ifMatch, err)
		}
	})
}

func TestStaleReads(t *testing.T) {
	const failed = "the provisioning state of payments-prod is Failed"
	for name, tc := range map[string]struct {
		skip, times int
		shows       testenv.Edits
		writes      int
		err         string
	}{
		"the old value":          {1, 3, nil, 1, "<nil>"},
		"the old value for good": {1, 4, nil, 1, ErrIgnored.Error()},
		"an old failure":         {1, 3, failedState, 1, "<nil>"},
		"a failure for good":     {1, 4, failedState, 1, failed},
		"before, a failure":      {0, 3, failedState, 1, "<nil>"},
		"before, for good":       {0, 4, failedState, 0, failed},
		"before, the last step":  {0, 3, testenv.Edits{"/tags.old": `"yes"`}, 1, "<nil>"},
		"before, another change": {0, 4, testenv.Edits{"/tags.old": `"yes"`}, 0, errUnexpected.Error()},
	} {
		onStage(t, name, func(s *stage) {
			s.stale(tc.skip, tc.times, tc.shows)
			update := tagging()
			update.Expect = func(c *aks.Cluster) error { return map[bool]error{true: errUnexpected}[c.Doc.Get("tags.old").Exists()] }
			_, _, err := s.Apply(s.Context(), s.cluster.ID(), update)
			checkError(s.T, err, tc.err)
			if got := len(s.Writes()); got != tc.writes {
				s.Errorf("%d writes, want %d", got, tc.writes)
			}
		})
	}
}

func TestOnlyFollowReadsAgain(t *testing.T) {
	onStage(t, "a stale failure", func(s *stage) {
		s.stale(0, 2, failedState)
		_, err := s.Await(s.Context(), s.cluster.ID(), Operation{})
		checkError(s.T, err, "the provisioning state of payments-prod is Failed")
		_, err = s.Follow(s.Context(), s.cluster.ID(), Operation{}, nil)
		checkError(s.T, err, "<nil>")
		if live, err := s.Follow(s.Context(), s.cluster.ID(), Operation{}, tagging().Shown); live == nil || !errors.Is(err, ErrIgnored) {
			s.Errorf("for a change that never shows, got %v", err)
		}
	})
}

func TestExpectIsAskedOnceAfterAWait(t *testing.T) {
	onStage(t, "another operation", func(s *stage) {
		s.stale(0, 2, testenv.Edits{"provisioningState": `"Upgrading"`})
		update, start := tagging(), time.Now()
		var asked []time.Duration
		update.Expect = func(*aks.Cluster) error {
			asked = append(asked, time.Since(start))
			return errUnexpected
		}
		_, _, err := s.Apply(s.Context(), s.cluster.ID(), update)
		if !errors.Is(err, errUnexpected) || !slices.Equal(asked, []time.Duration{2 * interval}) || len(s.Writes()) > 0 {
			s.Errorf("asked at %v, with %d writes and the error %v", asked, len(s.Writes()), err)
		}
	})
}

func TestAWriteInDoubtIsToldFromOneNotTaken(t *testing.T) {
	refuse := func(statuses ...int) func(*stage, *Update) {
		return func(s *stage, _ *Update) {
			for _, status := range statuses {
				s.Inject(twin.Fault{Method: http.MethodPut, Status: status, Times: 1})
			}
		}
	}
	objectAfter := func(status int) func(*stage, *Update) {
		return func(s *stage, u *Update) {
			refuse(status)(s, u)
			u.Expect = func(*aks.Cluster) error { return map[bool]error{true: errUnexpected}[len(s.Writes()) > 0] }
		}
	}
	for name, tc := range map[string]struct {
		arrange func(*stage, *Update)
		doubt   bool
		cause   error
	}{
		"400":              {refuse(400), false, nil},
		"409 for good":     {refuse(slices.Repeat([]int{409}, 9)...), false, nil},
		"502, then 400":    {refuse(502, 400), true, nil},
		"412, then Expect": {objectAfter(412), false, errUnexpected},
		"504, then Expect": {objectAfter(504), true, errUnexpected},
		"504, then Failed": {func(s *stage, u *Update) { refuse(504)(s, u); s.stale(1, 0, failedState) }, true, nil},
		"Sending":          {func(_ *stage, u *Update) { u.Sending = func() error { return errUnexpected } }, false, errUnexpected},
		"the login expires": {func(s *stage, u *Update) {
			s.Inject(twin.Fault{PathEndsWith: "/token", Status: http.StatusUnauthorized})
			u.Expect = func(*aks.Cluster) error { time.Sleep(2 * time.Hour); return nil }
		}, false, nil},
	} {
		onStage(t, name, func(s *stage) {
			update := tagging()
			tc.arrange(s, &update)
			before, _, err := s.Apply(s.Context(), s.cluster.ID(), update)
			if before != nil || err == nil || errors.Is(err, ErrUnfinished) != tc.doubt || tc.cause != nil && !errors.Is(err, tc.cause) {
				s.Errorf("got %v; in doubt should be %t", err, tc.doubt)
			}
		})
	}
}

func TestALongWaitIsAnnounced(t *testing.T) {
	const (
		throttled = "Azure is throttling requests: waiting 2h0m0s, as its Retry-After header asks"
		capped    = "Azure's Retry-After header asks for 2h0m0s: checking again in 2m0s instead"
	)
	for name, tc := range map[string]struct {
		fault twin.Fault
		took  time.Duration
		note  string
	}{
		"429 on the write": {twin.Fault{Method: http.MethodPut, Status: 429}, 2 * time.Hour, throttled},
		"429 on a read":    {twin.Fault{Method: http.MethodGet, Status: 429}, 2 * time.Hour, throttled},
		"429 on a poll":    {twin.Fault{PathContains: "/operations/", Status: 429}, 2 * time.Hour, throttled},
		"409 on the write": {twin.Fault{Method: http.MethodPut, Status: 409}, 2 * time.Minute, capped},
		"503 on a read":    {twin.Fault{Method: http.MethodGet, Status: 503}, 2 * time.Minute, capped},
		"a poll's hint":    {twin.Fault{PathContains: "/operations/", Status: 200, Body: `{"status": "InProgress"}`}, 2 * time.Minute, capped},
	} {
		onStage(t, name, func(s *stage) {
			tc.fault.Header, tc.fault.Times = after(7200), 1
			s.Inject(tc.fault)
			start := time.Now()
			_, _, err := s.Apply(s.Context(), s.cluster.ID(), tagging())
			// After a 429 the client also paces itself, by seconds.
			if took := time.Since(start).Truncate(time.Minute); err != nil || took != tc.took || !slices.Contains(s.notes, tc.note) {
				s.Errorf("it took %s, noted %q, and ended with %v", took, s.notes, err)
			}
		})
	}
	onStage(t, "the write's hint, which each poll repeats", func(s *stage) {
		start := time.Now()
		_, err := s.Await(s.Context(), s.cluster.ID(), Operation{URL: s.URL() + "/slow", Wait: 2 * time.Hour})
		if took := time.Since(start); err != nil || took != 6*time.Minute || !slices.Equal(s.notes, []string{capped}) {
			s.Errorf("it took %s, noted %q, and ended with %v", took, s.notes, err)
		}
	})
}
