package config

// A Description is what --help says about one setting.
type Description struct {
	Name, Default, Accepts, Help string
	Status                       Status
}

// Describe lists every setting, in the order of the settings page.
func Describe() []Description {
	var all []Description
	for _, t := range topics {
		for _, s := range t.settings {
			all = append(all, Description{Name: s.name, Default: s.initial, Accepts: s.accepts(), Help: s.help, Status: t.status})
		}
	}
	return all
}

func (s *setting) accepts() string {
	if s.only != nil {
		return "only " + quoteAll(s.only)
	}
	return s.kind.accepts
}
