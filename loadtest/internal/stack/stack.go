// Package stack runs Headroom's services and their PostgreSQL as child processes,
// and talks to their admin ports.
//
// A Scratch gives each lab variant new processes and empty data. A Live stack
// keeps its data in a folder and restarts what dies. A Stack is only the
// addresses of either, and does not care who started the processes.
package stack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"headroom/services/platform/envconfig"
)

// An Endpoint says where one service runs.
type Endpoint struct {
	URL   string `json:"url"`
	Admin string `json:"admin"`
	PID   int    `json:"pid"`
}

// A Stack is the addresses of a running stack. Its JSON form is a public contract.
type Stack struct {
	Database string              `json:"database"`
	Services map[string]Endpoint `json:"services"`
	// Replicas lists every process of a service that has several. Services has the first.
	Replicas map[string][]Endpoint `json:"replicas,omitempty"`
	// Lab is the live stack's own port, as a browser reaches it.
	Lab   string `json:"lab,omitempty"`
	Links []Link `json:"links,omitempty"`
	// Attached is true if something else runs the services. Lab runs then share their PostgreSQL server.
	Attached bool `json:"attached,omitempty"`
}

// A Link is a page that belongs to a stack, such as its Grafana.
type Link struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// The transport ignores proxy variables, and keeps no idle connection that would
// count against a service's limits or outlive its restart.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 30 * time.Second}

// everyAdmin sends a request to each replica of a service, even after one has failed.
func (s *Stack) everyAdmin(ctx context.Context, service, method, path string, body any) (answers [][]byte, err error) {
	for _, base := range s.Admins(ctx, service) {
		answer, failure := ask(ctx, service, method, base+path, body)
		answers, err = append(answers, answer), errors.Join(err, failure)
	}
	if answers == nil {
		return nil, fmt.Errorf("the stack has no service %q", service)
	}
	return answers, err
}

// admin sends a request to one replica of a service.
func (s *Stack) admin(ctx context.Context, service, method, path string, body any) ([]byte, error) {
	endpoint, ok := s.Services[service]
	if !ok {
		return nil, fmt.Errorf("the stack has no service %q", service)
	}
	return ask(ctx, service, method, endpoint.Admin+path, body)
}

// ask sends body as JSON, unless it is nil, and returns the body of a successful answer.
func ask(ctx context.Context, service, method, url string, body any) ([]byte, error) {
	request, err := adminRequest(ctx, service, method, url, body)
	if err != nil {
		return nil, err
	}
	answer, err := send(request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", service, err)
	}
	return answer, nil
}

func adminRequest(ctx context.Context, service, method, url string, body any) (*http.Request, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, &content)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token := os.Getenv(envconfig.Variable(service + ".admin.token")); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return request, nil
}

func (s *Stack) adminJSON(ctx context.Context, service, method, path string, body, into any) error {
	answer, err := s.admin(ctx, service, method, path, body)
	if err != nil {
		return err
	}
	if err := decode(answer, into); err != nil {
		return fmt.Errorf("%s: read the answer to %s %s: %w", service, method, path, err)
	}
	return nil
}

func decode(answer []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func send(request *http.Request) ([]byte, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return readAnswer(request, response)
}

func readAnswer(request *http.Request, response *http.Response) ([]byte, error) {
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return answer, nil
	}
	var problem struct{ Detail string }
	if json.Unmarshal(answer, &problem) != nil || problem.Detail == "" {
		problem.Detail = fmt.Sprintf("%.200q", bytes.TrimSpace(answer))
	}
	return nil, fmt.Errorf("%s %s answered %d: %s", request.Method, request.URL.Path, response.StatusCode, problem.Detail)
}
