package spec

// Play is what a reader can do with a lab's simulation. Its durations are in milliseconds.
type Play struct {
	Sliders   []Slider  `json:"sliders"`
	Challenge Challenge `json:"challenge"`
}

// A Slider changes one number of every variant.
type Slider struct {
	// Name is that of a setting, or of an open loop whose rate it sets.
	Name     string  `json:"name"`
	Label    string  `json:"label"`
	From     float64 `json:"from"`
	To       float64 `json:"to"`
	Step     float64 `json:"step"`
	Duration bool    `json:"duration"`
}

// A Challenge is met if each stream of Goodput gets that much in Window, while each slider of With has that value.
type Challenge struct {
	Text    string             `json:"text"`
	Window  string             `json:"window"`
	Goodput map[string]float64 `json:"goodput"`
	With    map[string]float64 `json:"with"`
}
