package azure

import (
	"bytes"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/akshift/akshift/internal/aks"
	"github.com/akshift/akshift/internal/testenv"
	"github.com/akshift/akshift/internal/twin"
)

// The tests in this file run on synctest's clock, which moves only when every
// goroutine waits for it. So they count, and do not measure.

// roundTrip is what each request costs on that clock.
const roundTrip = time.Second

// distant returns a config in which every reply of server takes one roundTrip.
// A socket would hold the clock still, so a goroutine outside the bubble does
// the sending. Call it before entering the bubble.
func distant(t *testing.T, server *twin.Server) Config {
	t.Helper()
	config := configFor(t, server)
	next := config.HTTPClient.Transport

	type outcome struct {
		resp *http.Response
		err  error
	}
	requests, outcomes := make(chan *http.Request), make(chan outcome)
	t.Cleanup(func() { close(requests) })
	go func() {
		for req := range requests {
			resp, err := next.RoundTrip(req.Clone(t.Context()))
			if err == nil {
				var body []byte
				body, err = io.ReadAll(resp.Body)
				resp.Body.Close()
				resp.Body = io.NopCloser(bytes.NewReader(body))
			}
			outcomes <- outcome{resp, err}
		}
	}()

	var oneAtATime sync.Mutex
	config.HTTPClient.Transport = roundTripper(func(req *http.Request) (*http.Response, error) {
		time.Sleep(roundTrip)
		oneAtATime.Lock()
		defer oneAtATime.Unlock()
		requests <- req
		o := <-outcomes
		return o.resp, o.err
	})
	return config
}

func TestRoundTripsInSequence(t *testing.T) {
	for _, path := range testenv.Repo(t, "examples/*.json") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			c, most := example(t, filepath.Base(path)), 4
			if c.Knows(aks.PartAccess) { // A role in another subscription is found, listed, and then named.
				most++
			}
			server := serve(t, c)
			config := distant(t, server)
			config.Surroundings = true
			synctest.Test(t, func(t *testing.T) {
				client := connect(t, config)
				start, login := time.Now(), len(server.Requests())
				id, err := client.Resolve(t.Context(), c.Name())
				if err != nil {
					t.Fatal(err)
				}
				if _, err := client.Cluster(t.Context(), id); err != nil {
					t.Fatal(err)
				}
				depth := int(time.Since(start) / roundTrip)
				t.Logf("%d requests, %d in sequence", len(server.Requests())-login, depth)
				if depth > most {
					t.Errorf("%d round trips in sequence, want at most %d", depth, most)
				}
			})
		})
	}
}

func TestRetryAfter(t *testing.T) {
	c := example(t, "sandbox-az.json")
	const throttled = "429 TooManyRequests: The local ARM simulator injected this fault. Azure is throttling requests: try again in a few minutes"
	for _, tt := range []struct {
		name, retryAfter string
		times            int
		took             time.Duration
		err              string
	}{
		{"waits as told", "17", 2, 3*roundTrip + 2*17*time.Second, "<nil>"},
		{"gives up after four retries", "17", 0, 5*roundTrip + 4*17*time.Second, "reading " + string(c.ID()) + ": " + throttled},
		{"does not wait an hour", "3600", 1, roundTrip, "reading " + string(c.ID()) + ": " + throttled},
	} {
		t.Run(tt.name, func(t *testing.T) {
			server := serve(t, c)
			server.Inject(twin.Fault{PathEndsWith: string(c.ID()), Status: 429, Header: http.Header{"Retry-After": {tt.retryAfter}}, Times: tt.times})
			config := distant(t, server)
			synctest.Test(t, func(t *testing.T) {
				client := connect(t, config)
				start := time.Now()
				_, err := client.Get(t.Context(), c.ID())
				checkError(t, err, tt.err)
				if took := time.Since(start); took != tt.took {
					t.Errorf("took %s, want %s", took, tt.took)
				}
			})
		})
	}
}

func TestAnOperationIsPolledAtAzuresPace(t *testing.T) {
	const interval = 15 * time.Second
	type answer struct {
		status           int
		retryAfter, body string
	}
	const running = `{"status": "InProgress"}`
	done, conflict := answer{200, "", `{"status": "Succeeded"}`}, answer{409, "", `{}`}
	for name, tc := range map[string]struct {
		wait    time.Duration
		answers []answer
		// want has the second of each poll, and then that of the cluster's read.
		want []int
	}{
		"at once":           {0, []answer{done}, []int{0, 0}},
		"as asked":          {5 * time.Second, []answer{{200, "40", running}, {200, "", running}, done}, []int{5, 45, 60, 60}},
		"throttled":         {0, []answer{{429, "600", `{}`}, done}, []int{0, 600, 600}},
		"not to be read":    {0, []answer{{403, "", `{}`}}, []int{0, 0}},
		"faults in a row":   {0, slices.Repeat([]answer{conflict}, 8), []int{0, 15, 30, 45, 60, 75, 90, 105, 105}},
		"faults in between": {0, slices.Concat(slices.Repeat([]answer{conflict}, 7), []answer{{200, "", running}, conflict, done}), []int{0, 15, 30, 45, 60, 75, 90, 105, 120, 135, 135}},
	} {
		t.Run(name, func(t *testing.T) {
			c := example(t, "payments-prod.json")
			server := serve(t, c)
			config := distant(t, server)
			synctest.Test(t, func(t *testing.T) {
				var start time.Time
				var got []int
				login := config.HTTPClient.Transport
				config.HTTPClient.Transport = roundTripper(func(req *http.Request) (*http.Response, error) {
					if start.IsZero() {
						return login.RoundTrip(req)
					}
					a := answer{200, "", c.Doc.String()}
					if req.URL.Path == "/operation" && len(got) < len(tc.answers) {
						a = tc.answers[len(got)]
					}
					got = append(got, int(time.Since(start).Seconds()))
					header := http.Header{"Retry-After": {a.retryAfter}}
					return &http.Response{StatusCode: a.status, Header: header, Body: io.NopCloser(strings.NewReader(a.body)), Request: req}, nil
				})
				updater := Updater{Client: connect(t, config), Interval: interval}
				start = time.Now()
				_, err := updater.Await(t.Context(), c.ID(), Operation{URL: server.URL() + "/operation", Wait: tc.wait})
				if err != nil || !slices.Equal(got, tc.want) {
					t.Errorf("it asked at the seconds %v, want %v; the error is %v", got, tc.want, err)
				}
			})
		})
	}
}
