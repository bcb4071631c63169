package console

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"headroom/loadtest/internal/mystery"
	"headroom/loadtest/internal/stack"
)

// A Client lets a command use the console of a live stack.
type Client struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

func lockFile(dir string) stack.LockFile { return stack.LockFile{Dir: dir, Name: "console"} }

// Dial finds the console of the live stack in dir.
func Dial(dir string) (c Client, _ error) {
	found, err := lockFile(dir).Read(&c)
	if err == nil && !found {
		err = errors.New("the stack's console is still starting; try again")
	}
	return c, err
}

var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: time.Minute}

// StartMystery starts the incident of a seed, or with nil a random one.
func (c Client) StartMystery(ctx context.Context, seed *int64) (view mystery.View, err error) {
	err = c.post(ctx, "/api/mystery", map[string]*int64{"seed": seed}, &view)
	return view, err
}

// AnswerMystery returns the mystery with its secrets shown.
func (c Client) AnswerMystery(ctx context.Context, guess mystery.Guess) (view mystery.View, err error) {
	err = c.post(ctx, "/api/mystery/answer", guess, &view)
	return view, err
}

// CheckMystery measures goodput for a few seconds.
func (c Client) CheckMystery(ctx context.Context) (recovery mystery.Recovery, err error) {
	err = c.post(ctx, "/api/mystery/check", empty, &recovery)
	return recovery, err
}

func (c Client) post(ctx context.Context, path string, body, answer any) error {
	content, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+path, bytes.NewReader(content))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+c.Token)
	response, err := direct.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return json.NewDecoder(response.Body).Decode(answer)
	}
	refused := struct{ Detail string }{response.Status}
	_ = json.NewDecoder(response.Body).Decode(&refused) // the status will do
	return errors.New(refused.Detail)
}
