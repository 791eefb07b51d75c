package config

import (
	"errors"
	"fmt"
	"strings"
)

// A Directive is a setting as the command line gives it: a name and its words.
type Directive struct {
	Name  string
	Words []string
}

// Merge checks directives and reduces them to one value for each setting, in
// the form that Set takes. As in Redis, the last mention wins, except that
// save and client-output-buffer-limit add to the earlier ones.
func Merge(directives []Directive) (map[string]string, error) {
	values := map[string]string{}
	for _, d := range directives {
		if err := d.addTo(values); err != nil {
			return nil, err
		}
	}
	// Support is judged last, so that a later flag can switch a feature off again.
	for _, d := range directives {
		s := find(d.Name)
		if _, err := s.accept(values[s.name]); err != nil {
			return nil, settingError(d.Name, err)
		}
	}
	return values, nil
}

func (d Directive) addTo(values map[string]string) error {
	s, err := findAtStart(d.Name)
	if err != nil {
		return err
	}
	text, err := s.kind.join(d.Words)
	if err != nil {
		return settingError(d.Name, err)
	}
	if s.kind.accumulates && text != "" && values[s.name] != "" {
		text = values[s.name] + " " + text
	}
	values[s.name] = text
	return nil
}

// join makes one well-formed value out of a directive's words.
func (k kind) join(words []string) (string, error) {
	if len(words) == 0 {
		return "", errors.New("needs a value")
	}
	text := strings.Join(words, " ")
	if k.manyWords {
		text = strings.Join(strings.Fields(text), " ")
	} else if len(words) > 1 {
		return "", fmt.Errorf("takes one value, but got %d", len(words))
	}
	_, err := k.parse(text)
	return text, err
}
