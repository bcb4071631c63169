package model

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"headroom/loadtest/internal/spec"
)

// A Scene is a plan as data for the site's simulation. Its times are in milliseconds. Its paths name
// settings in place of numbers, so that a slider or a fault can change them.
type Scene struct {
	Duration float64 `json:"duration"`
	// Settings has the first value of each setting that the scene names.
	Settings map[string]float64 `json:"settings"`
	Faults   []SceneFaults      `json:"faults"`
	Streams  []SceneStream      `json:"streams"`
}

// SceneFaults has all that faults have set, from At until the next entry.
type SceneFaults struct {
	At  float64            `json:"at"`
	Set map[string]float64 `json:"set"`
}

// A SceneStream is a spec.Stream with the path of its requests.
type SceneStream struct {
	Name  string  `json:"name"`
	From  float64 `json:"from"`
	Until float64 `json:"until"`
	Rate  float64 `json:"rate"`
	// Gaps are those before the random arrivals that k6 is given, as multiples of the mean gap.
	Gaps  []float64 `json:"gaps,omitempty"`
	Users int       `json:"users"`
	Think float64   `json:"think"`
	Ramp  float64   `json:"ramp"`
	// Deadline is the client's, and ServerDeadline names the service's.
	Deadline         float64   `json:"deadline"`
	ServerDeadline   string    `json:"serverDeadline"`
	IgnoreDisconnect bool      `json:"ignoreDisconnect"`
	Path             SceneStep `json:"path"`
}

// A SceneStep holds its gate, if it has one, for Work plus Times the setting Delay, and then through its inner steps.
type SceneStep struct {
	Gate     *SceneGate  `json:"gate,omitempty"`
	Work     float64     `json:"work,omitempty"`
	Delay    string      `json:"delay,omitempty"`
	Times    float64     `json:"times,omitempty"`
	Inner    []SceneStep `json:"inner,omitempty"`
	Parallel bool        `json:"parallel,omitempty"`
	// Timeout is set on a call. OnFailure is what would act if the call failed, and is not simulated.
	Timeout   string `json:"timeout,omitempty"`
	OnFailure string `json:"onFailure,omitempty"`
}

// A SceneGate names the settings of a gate. It has the fewest slots that any of Slots gives.
type SceneGate struct {
	Name  string   `json:"name"`
	Slots []string `json:"slots,omitempty"`
	Wait  string   `json:"wait,omitempty"`
	Queue string   `json:"queue"`
	// Abandoned is set for a provider, which keeps so many places for callers who have left.
	Abandoned string `json:"abandoned,omitempty"`
}

// idle matches the settings that change nothing in a scene: they act before the load or beside it,
// or only after a call has failed, which SceneStep.OnFailure covers.
var idle = []string{".pool.min_idle", ".pool.leak_threshold", ".reconcile.enabled", ".breaker.", ".retry."}

// NewScene describes a plan. If it takes more than gates, queues, timeouts and deadlines, needs says what.
func NewScene(plan spec.Plan) (scene *Scene, needs string) {
	if needs = beyondGates(plan); needs != "" {
		return nil, needs
	}
	moments := []time.Duration{0}
	for _, fault := range plan.Faults {
		moments = append(moments, fault.At, fault.End())
	}
	slices.Sort(moments)

	start := configAt(spec.Plan{Settings: plan.Settings}, 0)
	scene = &Scene{Duration: milliseconds(plan.Duration), Settings: map[string]float64{}}
	for _, s := range plan.Streams {
		scene.Streams = append(scene.Streams, scene.stream(s, start))
	}
	for _, t := range slices.Compact(moments) {
		c := configAt(plan, t)
		if needs = c.beyondGates(plan.Streams); needs != "" {
			return nil, needs
		}
		faults := SceneFaults{At: milliseconds(t), Set: map[string]float64{}}
		for _, name := range slices.Sorted(maps.Keys(spec.Plan{Faults: plan.Faults}.SettingsAt(t))) {
			if _, named := scene.Settings[name]; !named {
				return nil, "a change of " + name
			}
			faults.Set[name] = c.sceneNumber(name)
		}
		scene.Faults = append(scene.Faults, faults)
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Settings)) {
		if !start.read[name] && !slices.ContainsFunc(idle, func(part string) bool { return strings.Contains(name, part) }) {
			return nil, "the setting " + name
		}
	}
	return scene, ""
}

// Has reports whether the scene has a setting or a stream of this name.
func (scene *Scene) Has(name string) bool {
	_, named := scene.Settings[name]
	return named || slices.ContainsFunc(scene.Streams, func(s SceneStream) bool { return s.Name == name })
}

func (scene *Scene) stream(s spec.Stream, c config) SceneStream {
	service := "order"
	if other := spec.Kinds[s.Request].Service; other != "" {
		service = other
	}
	stream := SceneStream{
		Name: s.Name, From: milliseconds(s.From), Until: milliseconds(s.Until), Rate: s.Rate,
		Users: s.Users, Think: milliseconds(s.Think), Ramp: milliseconds(s.Ramp), Deadline: milliseconds(s.Deadline),
		ServerDeadline: scene.name(c, service+".request.deadline"), IgnoreDisconnect: c.on(service + ".request.ignore_disconnect"),
		Path: scene.step(requests[s.Request](c), c),
	}
	if s.Random {
		var last time.Duration
		for _, t := range s.Schedule().Times {
			stream.Gaps, last = append(stream.Gaps, math.Round((t-last).Seconds()*s.Rate*1000)/1000), t
		}
	}
	return stream
}

func (scene *Scene) step(s step, c config) SceneStep {
	out := SceneStep{Work: s.source.fixed * 1000, Delay: scene.name(c, s.source.delay), Times: s.source.times, Parallel: s.parallel}
	if from := s.gate.source; s.gate.name != "" {
		out.Gate = &SceneGate{Name: s.gate.name, Wait: scene.name(c, from.wait), Queue: scene.name(c, from.queue), Abandoned: scene.name(c, from.abandoned)}
		for name := range strings.FieldsSeq(from.slots) {
			out.Gate.Slots = append(out.Gate.Slots, scene.name(c, name))
		}
	}
	if dep := s.source.dependency; dep != "" {
		out.Timeout = scene.name(c, dep+".timeout")
		if c.number(dep+".retry.max") > 0 {
			out.OnFailure = "retries"
		}
		if c.on(dep + ".breaker.enabled") {
			out.OnFailure = "a circuit breaker"
		}
	}
	for _, in := range s.inner {
		out.Inner = append(out.Inner, scene.step(in, c))
	}
	return out
}

// name adds a setting to the scene, unless its name is empty, and returns the name.
func (scene *Scene) name(c config, setting string) string {
	if setting != "" {
		scene.Settings[setting] = c.sceneNumber(setting)
	}
	return setting
}

func (c config) sceneNumber(name string) float64 {
	if d, ok := c.value(name).(time.Duration); ok {
		return milliseconds(d)
	}
	return c.number(name)
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
