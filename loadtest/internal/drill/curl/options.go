package curl

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

// These change how curl connects or prints, and not what it sends. A letter before the colon is the short form.
const (
	idleSwitches = "s:silent S:show-error v:verbose i:include show-headers L:location location-trusted compressed f:fail fail-with-body " +
		"N:no-buffer #:progress-bar no-progress-meter O:remote-name 4:ipv4 6:ipv6 0:http1.0 http1.1 http2 http3 path-as-is basic post301 post302 post303"
	idleOptions = "o:output w:write-out m:max-time connect-timeout max-redirs retry retry-delay D:dump-header c:cookie-jar e:referer"
)

// options are the arguments of one command, sorted by what they are for.
type options struct {
	method, user         string
	urls, headers        []string
	data, parts          []string
	bodyFile             string
	get, head, json      bool
	globOff, ownsItsRoot bool
}

func readOptions(args []string) (*options, error) {
	o, flags := new(options), pflag.NewFlagSet("curl", pflag.ContinueOnError)
	flags.Usage = func() {}
	each := func(names string, take func(string) error) {
		for both := range strings.FieldsSeq(names) {
			short, long := shortAndLong(both)
			flags.FuncP(long, short, "", take)
		}
	}
	list := func(to *[]string, prefix string) func(string) error {
		return func(value string) error { *to = append(*to, prefix+value); return nil }
	}
	for both := range strings.FieldsSeq(idleSwitches) {
		short, long := shortAndLong(both)
		flags.BoolP(long, short, false, "")
	}
	each(idleOptions, func(string) error { return nil })
	flags.StringVarP(&o.method, "request", "X", "", "")
	flags.StringVarP(&o.user, "user", "u", "", "")
	flags.BoolVarP(&o.get, "get", "G", false, "")
	flags.BoolVarP(&o.head, "head", "I", false, "")
	flags.BoolVarP(&o.globOff, "globoff", "g", false, "")
	flags.BoolVarP(&o.ownsItsRoot, "insecure", "k", false, "")
	each("cacert", func(string) error { o.ownsItsRoot = true; return nil })
	each("url", list(&o.urls, ""))
	each("H:header", list(&o.headers, ""))
	each("A:user-agent", list(&o.headers, "User-Agent: "))
	each("oauth2-bearer", list(&o.headers, "Authorization: Bearer "))
	each("b:cookie", o.cookie)
	each("data-raw", list(&o.data, ""))
	each("d:data data-ascii data-binary", o.dataOrFile)
	each("json", func(value string) error { o.json = true; return o.dataOrFile(value) })
	each("data-urlencode", o.encoded)
	each("form-string", list(&o.parts, ""))
	each("F:form", o.part)

	err := flags.Parse(args)
	o.urls = append(o.urls, flags.Args()...)
	return o, withoutValues(err)
}

func shortAndLong(both string) (short, long string) {
	if short, long, ok := strings.Cut(both, ":"); ok {
		return short, long
	}
	return "", both
}

var optionName = regexp.MustCompile(`^[a-zA-Z][a-z0-9.-]{0,24}$`)

// withoutValues rewords pflag's errors, which quote the argument.
func withoutValues(err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	if empty, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return fmt.Errorf("--%s has no value; check that the whole command was copied", empty.GetFlag().Name)
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && optionName.MatchString(unknown.GetSpecifiedName()) {
		name := unknown.GetSpecifiedName()
		return fmt.Errorf("a drill file has nothing for curl's option %s; take it out, if the request works without it", "--"[:min(2, len(name))]+name)
	}
	if err != nil {
		return errors.New("an argument starts with - and is no option of curl's")
	}
	return nil
}

func (o *options) cookie(value string) error {
	if !strings.Contains(value, "=") && !hasVariable(value) && value != "" {
		return errors.New("names a file of cookies, which is not read; take it out, and give the drill file a login")
	}
	o.headers = append(o.headers, "Cookie: "+value)
	return nil
}

func (o *options) dataOrFile(value string) error {
	name, isFile := strings.CutPrefix(value, "@")
	switch {
	case !isFile:
		o.data = append(o.data, value)
	case name == "-" || name == "" || hasVariable(name) || o.bodyFile != "":
		return errors.New("can be carried over with one plain file name after its @; save the body in a file, and name that")
	default:
		o.bodyFile = name
	}
	return nil
}

func (o *options) encoded(value string) error {
	name, text, named := strings.Cut(value, "=")
	switch {
	case !named && strings.Contains(value, "@"):
		return errors.New("names a file, which is not read; write name=value")
	case !named || name == "":
		o.data = append(o.data, escaped(strings.TrimPrefix(value, "="), url.QueryEscape))
	default:
		o.data = append(o.data, name+"="+escaped(text, url.QueryEscape))
	}
	return nil
}

var (
	errUpload  = errors.New("uploads a file, which cannot be carried over; take it out, or save the whole multipart body and give it as body_file")
	quotedPart = regexp.MustCompile(`(?s)^"((?:[^"\\]|\\.)*)"$`)
	partType   = regexp.MustCompile(`;\s*(?:type|filename|headers|encoder)=`)
)

func (o *options) part(value string) error {
	name, text, _ := strings.Cut(value, "=")
	switch quoted := quotedPart.FindStringSubmatch(text); {
	case quoted != nil:
		text = strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(quoted[1])
	case strings.HasPrefix(text, "@") || strings.HasPrefix(text, "<"):
		return errUpload
	case partType.MatchString(text):
		return errors.New("gives a field a type or a file name, which form cannot; save the whole multipart body and give it as body_file")
	}
	o.parts = append(o.parts, name+"="+text)
	return nil
}

func (o *options) hasBody() bool {
	return !o.get && (o.data != nil || o.parts != nil || o.bodyFile != "")
}

func (o *options) chosenMethod() string {
	implied := http.MethodGet
	if o.head {
		implied = http.MethodHead
	} else if o.hasBody() {
		implied = http.MethodPost
	}
	return strings.ToUpper(cmp.Or(o.method, implied))
}
