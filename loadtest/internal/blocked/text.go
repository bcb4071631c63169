package blocked

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	callersShown = 2
	holdersShown = 2
	maxColumns   = 98
)

// Text gives the counts by kind, then the first top groups, in lines of under 100 columns. Mutexes come
// first, then the groups that have a line of the program's own.
func (r Report) Text(top int) string {
	var counts []string
	for _, kind := range kinds {
		// For these two, none is a finding.
		if count := r.Count(kind); count > 0 || kind == Mutex || kind == Network {
			counts = append(counts, fmt.Sprint(kind, " ", count))
		}
	}
	lines := []string{fmt.Sprintf("Waits of %v or more in %v of trace:", r.Threshold, rounded(r.Span)), "  " + strings.Join(counts, ", ")}
	groups := slices.SortedStableFunc(slices.Values(r.Groups), func(a, b Group) int { return cmp.Compare(a.rank(), b.rank()) })
	shown := groups[:min(max(top, 0), len(groups))]
	for i, g := range shown {
		if g.rank() == foreign && (i == 0 || shown[i-1].rank() != foreign) {
			lines = append(lines, "", "With no line of your own in the stack, such as idle connections:")
		}
		if g.rank() == foreign {
			lines = append(lines, fit(fmt.Sprintf("  %s, in ", g.figures()), shortName(telling(g.Stack)[0].Func)))
		} else {
			lines = append(append(lines, ""), g.lines()...)
		}
	}
	if more := len(groups) - len(shown); more > 0 {
		lines = append(lines, fmt.Sprintf("Stacks not shown: %d", more))
	}
	return strings.Join(lines, "\n") + "\n"
}

// The order in which groups are printed.
const (
	ownMutex = iota
	otherMutex
	ownWait
	foreign
)

func (g Group) rank() int {
	switch {
	case g.Kind == Mutex && g.Own != nil:
		return ownMutex
	case g.Kind == Mutex || len(g.Stack) == 0:
		return otherMutex
	case g.Own != nil:
		return ownWait
	default:
		return foreign
	}
}

func (g Group) figures() string {
	return fmt.Sprintf("%d × %s, %v in all, longest %v", g.Count, g.Kind, rounded(g.Total), rounded(g.Max))
}

func (g Group) lines() []string {
	calls := telling(g.Stack)
	if len(calls) == 0 {
		return append([]string{"(no stack: blocked before the trace began)", "  " + g.figures()}, g.holderLines()...)
	}
	lines := append([]string{fit("", place(calls[0])), fit("  "+g.figures(), inCall(g.Stack, calls[0]))}, g.holderLines()...)
	for _, f := range calls[1:min(len(calls), 1+callersShown)] {
		lines = append(lines, fit("  called from ", place(f)))
	}
	return lines
}

func (g Group) holderLines() (lines []string) {
	if g.Kind == Mutex && len(g.Holders) == 0 {
		return []string{"  cannot tell who held the lock: the trace shows no unlock that ended these waits"}
	}
	for i, h := range g.Holders[:min(len(g.Holders), holdersShown)] {
		if i > 0 && h.Waited < g.Holders[0].Waited/10 {
			break
		}
		lines = append(lines, fit(fmt.Sprintf("  %v of it behind the holder that unlocked at ", rounded(h.Waited)), place(telling(h.Unlock)[0])))
		lines = append(lines, h.doingLines()...)
	}
	unknown := g.Total
	for _, h := range g.Holders {
		unknown -= h.Waited
	}
	if g.Kind == Mutex && unknown > g.Total/5 {
		lines = append(lines, fmt.Sprintf("  cannot tell who held it for %v of it, such as in waits that outlasted the trace", rounded(unknown)))
	}
	return lines
}

func (h Holder) doingLines() []string {
	calls := telling(h.DoingStack)
	switch {
	case h.Doing == Running:
		return []string{"    meanwhile the holder was mostly not blocked: it computed, or waited for a core"}
	case len(calls) == 0:
		return []string{"    cannot tell what the holder did meanwhile: the trace does not show it"}
	}
	// The function that both stacks pass through has the line to move out of the lock.
	shared := slices.IndexFunc(calls, func(f Frame) bool {
		return slices.ContainsFunc(h.Unlock, func(u Frame) bool { return u.Func == f.Func })
	})
	waited := h.Doing + " wait" + inCall(h.DoingStack, calls[0])
	if shared > 0 {
		waited += ", at " + place(calls[0])
	}
	return []string{fit("    meanwhile the holder was blocked at ", place(calls[max(shared, 0)])), fit("      ", waited)}
}

// inCall names the function that a line of the stack called, if the line did not block by itself.
func inCall(stack []Frame, line Frame) string {
	if i := slices.Index(stack, line); i > 0 {
		return ", in " + shortName(stack[i-1].Func)
	}
	return ""
}

func place(f Frame) string {
	return fmt.Sprintf("%s:%d  %s", path.Base(f.File), f.Line, shortName(f.Func))
}

// importFolders are what goes before a package's name. A major version, as in lru/v2, is no name.
var importFolders = regexp.MustCompile(`^.*/([^/]+/v\d+\.)|^.*/`)

func shortName(function string) string { return importFolders.ReplaceAllString(function, "$1") }

// fit joins our words and a trace's names in one line. The names cannot control a terminal.
func fit(words, names string) string {
	runes := []rune(words + names)
	for i, r := range runes {
		if !unicode.IsPrint(r) {
			runes[i] = unicode.ReplacementChar
		}
	}
	if len(runes) > maxColumns {
		return string(runes[:maxColumns-1]) + "…"
	}
	return string(runes)
}

func rounded(d time.Duration) time.Duration {
	switch {
	case d >= time.Second:
		return d.Round(100 * time.Millisecond)
	case d >= time.Millisecond:
		return d.Round(time.Millisecond)
	default:
		return d.Round(time.Microsecond)
	}
}
