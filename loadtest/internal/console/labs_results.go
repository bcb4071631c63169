package console

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/result"
	"headroom/loadtest/internal/spec"
	"headroom/services/platform/problem"
)

// resultName matches the name under which an archive saves a result, and catches the lab's.
var resultName = regexp.MustCompile(`^([\w-]+?)-\d{8}-\d{6}(?:-\d+)?$`)

// A prediction is kept as text in a file beside its result, so that it outlasts the console.
const predictionSuffix = ".prediction"

func (c *console) savePrediction(name, predicted string) error {
	return os.WriteFile(filepath.Join(c.Reports, name+predictionSuffix), []byte(predicted+"\n"), 0o600)
}

func (c *console) readResult(name string) (*result.Result, error) {
	missing := problem.New(http.StatusNotFound, "there is no saved result %.60q", name)
	if !resultName.MatchString(name) {
		return nil, missing
	}
	results, err := result.ReadFile(filepath.Join(c.Reports, name+".json"))
	if errors.Is(err, os.ErrNotExist) {
		return nil, missing
	} else if err != nil {
		return nil, refusal(err)
	}
	return results[0], nil
}

// A savedResult is one line in the list of a lab's results.
type savedResult struct {
	Name    string         `json:"name"`
	Verdict result.Verdict `json:"verdict"`
	Started time.Time      `json:"started"`
}

// savedResults lists a lab's latest results, newest first. The list of reports has them all.
func (c *console) savedResults(lab *spec.Lab) []savedResult {
	const most = 5
	saved := []savedResult{}
	entries, _ := os.ReadDir(c.Reports) // the folder is made by the first run
	for _, entry := range slices.Backward(entries) {
		name, isJSON := strings.CutSuffix(entry.Name(), ".json")
		if match := resultName.FindStringSubmatch(name); !isJSON || match == nil || match[1] != lab.Name || len(saved) == most {
			continue
		}
		if res, err := c.readResult(name); err == nil {
			saved = append(saved, savedResult{name, res.Verdict, res.Started})
		}
	}
	return saved
}

// An outcome is a saved result, beside the prediction that was made for it.
type outcome struct {
	Result *result.Result `json:"result"`
	// Predicted is empty for a run that the console did not start.
	Predicted string `json:"predicted"`
	Right     bool   `json:"right"`
	Answer    string `json:"answer"`
}

func (c *console) savedOutcome(_ http.ResponseWriter, r *http.Request) (any, error) {
	name := r.PathValue("name")
	res, err := c.readResult(name)
	if err != nil {
		return nil, err
	}
	res.Report = "/reports/" + name + ".html"
	o := &outcome{Result: res}
	if lab, _ := c.findLab(res.Lab); lab != nil { // a user's own lab is not among the console's
		predicted, _ := os.ReadFile(filepath.Join(c.Reports, name+predictionSuffix)) // there may be none
		// A prediction that is not among today's choices cannot be marked.
		if choice := strings.TrimSuffix(string(predicted), "\n"); slices.Contains(lab.Choices, choice) {
			o.Predicted = choice
		}
		o.Right, o.Answer = slices.Index(lab.Choices, o.Predicted) == 0, lab.Answer
	}
	return o, nil
}
