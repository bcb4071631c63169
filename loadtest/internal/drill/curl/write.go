package curl

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/yamlfile"
)

// write puts the requests in the place of the starter's, and has the drill's own reader check each.
func (d *drafter) write() error {
	head := d.head()
	d.Text = head
	again := d.everywhere()
	for _, r := range d.requests {
		for _, text := range r.texts() {
			*text = escaped(*text, again.Replace)
		}
		name := d.nameOf(r)
		if err := d.check(head, name, *r); err != nil {
			return mistake(r.line, err.Error())
		}
		d.Requests, d.Text = append(d.Requests, name), d.Text+r.yaml(name)
		if len(d.Text) > yamlfile.MaxSize {
			return mistake(r.line, fmt.Sprintf("the drill file would be larger than its limit of %d KiB; save a large body in a file, and write --data-binary @FILE", yamlfile.MaxSize>>10))
		}
		d.listVariables(r)
		if r.method == http.MethodPost && loginPath.MatchString(r.path) {
			d.note(fmt.Sprintf("%s looks like a login, and would be sent many times a second. To log in once, move it from requests to login, and save its token.", name))
		}
	}
	return nil
}

var loginPath = regexp.MustCompile(`(?i)/(?:log[_-]?in|sign[_-]?in|token|authenticate|sessions?)/?$`)

// head is the starter up to its requests, with no guess at the health route and a port that no request has.
func (d *drafter) head() string {
	const requests = "\nrequests:\n"
	head, _, _ := strings.Cut(file.Starter, requests)
	port := 9100
	for slices.ContainsFunc(d.requests, func(r *request) bool { return strings.HasSuffix(r.host, fmt.Sprint(":", port)) }) {
		port++
	}
	return strings.NewReplacer("\nhealth:", "\n# health:", ":9100", fmt.Sprint(":", port)).Replace(head) + requests
}

// texts are those in which a secret may stand.
func (r *request) texts() []*string {
	texts := []*string{&r.path, &r.query, &r.body}
	for _, pairs := range [][]pair{r.headers, r.form} {
		for i := range pairs {
			texts = append(texts, &pairs[i].value)
		}
	}
	return texts
}

var placeInDraft = regexp.MustCompile(`^:\d+: `)

// check leaves out what can be known only at the drill: a host in a variable, and the body's file.
func (d *drafter) check(head, name string, r request) error {
	if r.bodyFile = ""; hasVariable(r.host) {
		r.scheme, r.host = "http://", "localhost"
	}
	u, err := url.Parse(r.scheme + r.host)
	if err != nil || !hostName.MatchString(u.Hostname()) {
		return errNoHost
	}
	if !file.IsLoopback(u.Hostname()) {
		d.note(fmt.Sprintf("%s is not this machine. Change it to your test service, or if it is yours to test, add --allow-host %[1]s.", u.Hostname()))
	}
	_, err = file.Parse("", head+r.yaml(name), file.Options{AllowedHosts: []string{u.Hostname()}, Getenv: func(string) string { return "unset" }})
	if err != nil {
		return fmt.Errorf("this request cannot be in a drill file: %s", placeInDraft.ReplaceAllString(err.Error(), ""))
	}
	return nil
}

var (
	hostName  = regexp.MustCompile(`^[\w.:-]+$`)
	errNoHost = errors.New("the URL must start as in http://127.0.0.1:8080/, with any special character in its password escaped")
)

func (d *drafter) listVariables(r *request) {
	all := r.user + r.host
	for _, text := range r.texts() {
		all += *text
	}
	for _, p := range r.form {
		all += p.name
	}
	for _, match := range marked.FindAllStringSubmatch(all, -1) {
		one := Variable{match[1], d.meanings[match[1]]}
		if one.Meaning == "" {
			one.Meaning = "as in your shell"
		}
		if !slices.Contains(d.Variables, one) {
			d.Variables = append(d.Variables, one)
		}
	}
}

var (
	wordInPath = regexp.MustCompile(`^[A-Za-z][A-Za-z_-]{1,23}$`)
	extension  = regexp.MustCompile(`\.\w+$`)
)

// nameOf is the last word of the path, with the method if another request has that word.
func (d *drafter) nameOf(r *request) string {
	word := "request"
	for segment := range strings.SplitSeq(r.path, "/") {
		if segment = extension.ReplaceAllString(segment, ""); wordInPath.MatchString(segment) {
			word = strings.ToLower(segment)
		}
	}
	name := word
	for n := 1; name == file.HealthName || slices.Contains(d.Requests, name); n++ {
		name = strings.TrimSuffix(fmt.Sprintf("%s-%s-%d", strings.ToLower(r.method), word, n), "-1")
	}
	return name
}
