package send

import (
	"encoding/json"
	"fmt"
	"html"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"headroom/loadtest/internal/drill/file"
	"headroom/loadtest/internal/drill/secret"
)

// find returns the value that a step saves, or "".
func find(save file.Save, response answer, jar http.CookieJar) string {
	switch {
	case save.Header != "":
		return response.Header.Get(save.Header)
	case save.Cookie != "":
		for _, cookie := range slices.Concat(response.Cookies(), jar.Cookies(response.Request.URL)) {
			if cookie.Name == save.Cookie {
				return cookie.Value
			}
		}
	case save.Pattern != nil:
		if match := save.Pattern.FindSubmatch(response.body); match != nil && strings.Contains(response.Header.Get("Content-Type"), "html") {
			return html.UnescapeString(string(match[1]))
		} else if match != nil {
			return string(match[1])
		}
	default:
		return gjson.GetBytes(response.body, save.JSON).String()
	}
	return ""
}

// outline lists the paths in a JSON body, without their values. It is empty for any other body.
func outline(body []byte) string {
	var paths []string
	var walk func(prefix string, value gjson.Result)
	walk = func(prefix string, value gjson.Result) {
		const deepest = 4
		if value.Type != gjson.JSON || strings.Count(prefix, ".") == deepest {
			paths = append(paths, strings.TrimPrefix(prefix, "."))
			return
		}
		value.ForEach(func(key, item gjson.Result) bool {
			walk(prefix+"."+key.String(), item)
			return value.IsObject() // one item of a list is enough
		})
	}
	if !json.Valid(body) {
		return ""
	}
	walk("", gjson.ParseBytes(body))
	return "JSON with " + strings.Join(paths, ", ")
}

// digits counts on from a random number, so that no value comes twice until all of that length are used.
type digits struct {
	start uint64
	given *atomic.Uint64
}

func newDigits() digits { return digits{rand.Uint64() >> 1, new(atomic.Uint64)} }

// next has no leading zero, so that it is also a JSON number.
func (d digits) next(length int) string {
	lowest := uint64(math.Pow10(length - 1))
	return fmt.Sprint(lowest + (d.start+d.given.Add(1))%(9*lowest))
}

// cookieSecrets leaves out a short setting such as lang=en.
func cookieSecrets(set []*http.Cookie) (secrets []string) {
	for _, cookie := range set {
		if len(cookie.Value) >= 8 || secret.IsCredential(cookie.Name) {
			plain, _ := url.PathUnescape(cookie.Value) // empty if it was not escaped
			secrets = append(secrets, cookie.Value, plain)
		}
	}
	return secrets
}

// cookies are those of one visit, over those of the login. No visit sees another's.
type cookies struct {
	earlier http.CookieJar
	own     http.CookieJar
}

func (c *cookies) SetCookies(u *url.URL, set []*http.Cookie) {
	if c.own == nil {
		c.own, _ = cookiejar.New(nil) // it never fails
	}
	c.own.SetCookies(u, set)
}

func (c *cookies) Cookies(u *url.URL) (all []*http.Cookie) {
	if c.own != nil {
		all = c.own.Cookies(u)
	}
	if c.earlier == nil {
		return all
	}
	own := len(all)
	for _, cookie := range c.earlier.Cookies(u) {
		if !slices.ContainsFunc(all[:own], func(newer *http.Cookie) bool { return newer.Name == cookie.Name }) {
			all = append(all, cookie)
		}
	}
	return all
}
