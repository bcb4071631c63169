package secret

import "regexp"

// remembered is how many passing words a Set keeps at least: those of every request that can be open, and more.
const remembered = 50_000

// passing has the words of secrets that live for one request. They are too many to search for, so a text's words are looked up.
type passing struct{ newer, older map[string]bool }

var word = regexp.MustCompile(`[\w-]+`)

// AddPassing is Add for the values of one request. It forgets the oldest in time.
func (s *Set) AddPassing(secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := &s.passing
	if p.newer == nil || len(p.newer) >= remembered {
		p.newer, p.older = map[string]bool{}, p.newer
	}
	for _, secret := range secrets {
		for _, w := range word.FindAllString(secret, 20) {
			// A short word of a longer value, such as "orders" in a path, is no secret.
			if w == secret && !commonText.MatchString(w) || len(w) >= 12 {
				p.newer[w] = true
			}
		}
	}
}

func (p passing) spansIn(text string) (spans [][]int) {
	if len(p.newer)+len(p.older) == 0 {
		return nil
	}
	for _, span := range word.FindAllStringIndex(text, -1) {
		if w := text[span[0]:span[1]]; p.newer[w] || p.older[w] {
			spans = append(spans, span)
		}
	}
	return spans
}
