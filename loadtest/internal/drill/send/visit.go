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

// maxSaved is the most bytes in a saved value.
const maxSaved = 32 << 10

// A visit is one run through some steps, with the cookies and values that it gathers on the way.
type visit struct {
	*Sender
	client http.Client
	// gathered has the secrets that its answers gave.
	gathered []string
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
	// secrets are the values and the cookies that the visit has gathered.
	secrets []string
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

func (s *Sender) exchange(ctx context.Context, r file.Request, turn int) outcome {
	ctx, cancel := context.WithTimeout(ctx, s.deadline)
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
	got := outcome{step: step, secrets: v.gathered}
	filled := step.Fill(v.value)
	response, err := fetch(ctx, &v.client, filled)
	if err != nil {
		got.failure, got.detail = classify(err)
		if response.Response != nil && got.failure == record.Broken {
			got.status = response.StatusCode
		}
		return got
	}
	got.status, got.body = response.StatusCode, response.body
	gathered := cookieSecrets(response.Cookies())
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
			switch value := find(save, response, v.client.Jar); {
			case value == "":
				got.failure, got.detail = record.Lacks, "nothing to save as "+save.Name
			case len(value) > maxSaved:
				got.failure, got.detail = record.Lacks, fmt.Sprintf("a value for %s that is larger than the limit of %d KiB", save.Name, maxSaved>>10)
			default:
				v.saved[save.Name], gathered = value, append(gathered, value)
			}
		}
	}
	v.secrets.AddPassing(gathered...) // the service may put one in the path of a call
	v.gathered = append(v.gathered, gathered...)
	got.secrets = v.gathered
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
