package send

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/record"
)

// A visit is one run through some steps, with the cookies and values that it gathers on the way.
type visit struct {
	*Sender
	client http.Client
	// saved are secrets. made are the fresh values, each the same in all the steps.
	saved, made map[string]string
	listed      map[string][]string
	turn        int
}

// outcome is how the last step of a visit went.
type outcome struct {
	step    file.Step
	status  int
	failure record.Failure
	// detail is an error, or what the answer lacks.
	detail string
	body   []byte
	saved  map[string]string
}

func (s *Sender) newVisit(from *session) *visit {
	jar := &cookies{}
	v := &visit{Sender: s, saved: map[string]string{}, made: map[string]string{}}
	if from != nil {
		jar.earlier = from.cookies
		maps.Copy(v.saved, from.saved)
	}
	v.client = http.Client{Transport: s.transport, Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return v
}

func (s *Sender) exchange(r file.Request, turn int) outcome {
	ctx, cancel := context.WithTimeout(s.open, s.deadline)
	defer cancel()
	var current *session
	if r.Name != file.HealthName {
		current = s.session(ctx)
	}
	v := s.newVisit(current)
	v.listed, v.turn = r.Values, turn
	got := v.leadUp(ctx, r.Before)
	if got.failure == 0 {
		got = v.send(ctx, r.Step, http.StatusMultipleChoices)
	}
	if got.failure == record.Unexpected && got.status == http.StatusUnauthorized && current != nil {
		got.failure = record.Expired
		s.logInAgain(current)
	}
	return got
}

// leadUp sends steps until one fails. A form that is accepted answers with a redirect, so that counts as a success.
func (v *visit) leadUp(ctx context.Context, steps []file.Step) (got outcome) {
	for _, step := range steps {
		if got = v.send(ctx, step, http.StatusBadRequest); got.failure != 0 {
			break
		}
	}
	return got
}

// send takes a status from 200 up to failsFrom as a success, unless the step lists its own.
func (v *visit) send(ctx context.Context, step file.Step, failsFrom int) outcome {
	got := outcome{step: step, saved: v.saved}
	filled := step.Fill(v.value)
	response, err := fetch(ctx, &v.client, filled)
	if err != nil {
		got.failure, got.detail = classify(err)
		return got
	}
	got.status, got.body = response.StatusCode, response.body
	switch expected := slices.Contains(step.Expect, got.status) || len(step.Expect) == 0 && got.status < failsFrom; {
	case !expected && isOverQuota(response):
		got.failure = record.OverQuota
	case !expected:
		got.failure = record.Unexpected
		if to, err := response.Location(); err == nil {
			got.detail = "a redirect to " + to.EscapedPath()
		}
	case !bytes.Contains(got.body, []byte(filled.Contains)):
		got.failure, got.detail = record.Lacks, fmt.Sprintf("no %q in its body", step.Contains)
	default:
		for _, save := range step.Save {
			if v.saved[save.Name] = find(save, response, v.client.Jar); v.saved[save.Name] == "" {
				got.failure, got.detail = record.Lacks, "nothing to save as "+save.Name
			}
		}
	}
	return got
}

func (v *visit) value(name string) (string, bool) {
	if saved, ok := v.saved[name]; ok {
		return saved, true
	}
	if list := v.listed[name]; len(list) > 0 {
		return list[v.turn%len(list)], true
	}
	if length, ok := strings.CutPrefix(name, "digits:"); ok && v.made[name] == "" {
		n, _ := strconv.Atoi(length) // the file's reader has checked it
		v.made[name] = v.digits.next(n)
	} else if name == "fresh" && v.made[name] == "" {
		v.made[name] = uuid.NewString()
	}
	return v.made[name], v.made[name] != ""
}

// Example is a failure, with no secret in it.
type Example struct {
	// Method and URL are those of the step that failed, as the file has them.
	Method, URL string
	Status      int
	Failure     record.Failure
	// Detail is an error, or what the answer has or lacks.
	Detail, Body string
}

func (s *Sender) example(got outcome) Example {
	const shown, searched = 300, 64 << 10
	secrets := s.secrets.With(slices.Collect(maps.Values(got.saved))...)
	e := Example{Method: got.step.Method, URL: got.step.URL, Status: got.status, Failure: got.failure, Detail: secrets.Excerpt(got.detail, shown)}
	// An answer that was good but for a value may hold that value under another name, and it is not yet known as a secret.
	if got.failure == record.Lacks && len(got.step.Save) > 0 {
		e.Body = outline(got.body)
	} else {
		e.Body = string(got.body[:min(len(got.body), searched)])
	}
	e.Body = secrets.Excerpt(strings.ToValidUTF8(e.Body, "?"), shown)
	return e
}
