package envconfig

// binding is what one run of a declare function has declared.
type binding struct {
	declarations []Declaration
	derived      []func()
}

// bind returns a C with its defaults, and declarations that write to it.
func bind[C any](declare func(*C, Declarer)) (*C, *binding) {
	config, b := new(C), &binding{}
	declare(config, Declarer{binding: b})
	return config, b
}

// Describe lists the settings that declare declares, without the service's prefix.
func Describe[C any](declare func(*C, Declarer)) []Declaration {
	_, b := bind(declare)
	return b.declarations
}

// Defaults returns a C in which each setting has its default.
func Defaults[C any](declare func(*C, Declarer)) C {
	config, _ := bind(declare)
	return *config
}

// Derive is for fields that are computed from declared ones. It calls set at once, with the defaults
// in place, and again when the values have been stored.
func (d Declarer) Derive(set func()) {
	set()
	d.binding.derived = append(d.binding.derived, set)
}
