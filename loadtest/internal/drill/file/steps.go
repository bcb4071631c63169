package file

import (
	"maps"
	"net/http"
	"strings"

	"headroom/loadtest/internal/yamlfile"
)

// stepKeys may be in a request, and in a step that leads up to one.
const stepKeys = "method headers body body_file form expect contains"

func (r *reader) readRequests(n *yamlfile.Value) {
	var names []string
	var total float64
	fromLogin := r.ready
	for _, item := range n.ListOf(1, MaxRequests) {
		item.Get("save").Fail("nothing is sent after a request, so it has no use for save; put the step that saves under before or login")
		item.Keys("name url", stepKeys+" rate before values")
		r.ready = maps.Clone(fromLogin)
		request := Request{Name: item.Get("name").Name(&names), Rate: item.Get("rate").Number(0.1, MaxRequestRate)}
		request.Values = r.values(item.Get("values"))
		request.Before = r.steps(item.Get("before"), request.Values)
		request.Step = r.step(item)
		if request.Name == HealthName {
			item.Fail(`the name "health" is kept for the health route; give its URL as health, at the top of the file`)
		}
		if total += request.Rate; total > MaxRate {
			item.Fail("the requests add up to %g a second; the limit is %d", total, MaxRate)
		}
		r.Requests = append(r.Requests, request)
	}
}

// stepsOf takes a single step for a list of one.
func stepsOf(n *yamlfile.Value) []*yamlfile.Value {
	if n.Shape() == yamlfile.Mapping {
		return []*yamlfile.Value{n}
	}
	return n.ListOf(1, maxSteps)
}

// steps reads login, or the before of a request that has these lists.
func (r *reader) steps(n *yamlfile.Value, listed map[string][]string) (steps []Step) {
	for _, item := range stepsOf(n) {
		item.Keys("url", stepKeys+" save")
		step := r.step(item)
		for _, one := range item.Get("save").MappingOf(maxNames) {
			if listed[one.Key] != nil {
				one.Fail("%q is also in this request's values; give one of the two another name", one.Key)
			}
			r.define(one)
			step.Save = append(step.Save, readSave(one))
		}
		steps = append(steps, step)
	}
	return steps
}

func (r *reader) step(n *yamlfile.Value) Step {
	step := Step{Method: readMethod(n), URL: r.url(n.Get("url"))}
	step.Headers, step.Body, step.Binary = r.message(n)
	for _, status := range n.Get("expect").OneOrMore() {
		step.Expect = append(step.Expect, status.Whole(200, 599))
	}
	if contains := n.Get("contains"); contains.Text() != "" {
		step.Contains = r.expand(contains, strings.TrimSuffix(contains.Verbatim(), "\n"), asIs)
	}
	return step
}

func readMethod(step *yamlfile.Value) string {
	n := step.Get("method")
	if n == nil {
		if len(bodiesOf(step)) > 0 {
			step.Fail("a request with a body needs a method, such as POST")
		}
		return http.MethodGet
	}
	method := strings.ToUpper(n.Text())
	n.OneOf("method", method, strings.Fields("GET HEAD POST PUT PATCH DELETE OPTIONS"))
	return method
}

func (r *reader) values(n *yamlfile.Value) (lists map[string][]string) {
	if n != nil {
		lists = map[string][]string{}
	}
	for _, list := range n.MappingOf(maxNames) {
		if r.ready[list.Key] {
			list.Fail("login saves a value as %q; give one of the two another name", list.Key)
		}
		for _, item := range list.ListOf(1, maxListed) {
			item.MustBe(yamlfile.Scalar)
			// A value is not filled in turn. So a list of its own placeholder is the way to send that as text.
			text := item.Verbatim()
			if r.blank(text, "") != text && text != "{{"+list.Key+"}}" {
				item.Fail("a listed value cannot hold a placeholder; put that beside {{%s}} in the request", list.Key)
			}
			text = r.variables(item, text, asIs, maxBodySize)
			r.keepField(list.Key, text)
			lists[list.Key] = append(lists[list.Key], text)
		}
		r.define(list)
	}
	return lists
}
