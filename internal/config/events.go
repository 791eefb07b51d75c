package config

import "strings"

// Events is the set of keyspace notifications that are switched on.
type Events uint32

// Each constant is one letter of notify-keyspace-events. The order is the one
// in which Redis prints them, and must match eventLetters.
const (
	EventsGeneric          Events = 1 << iota // g
	EventsString                              // $
	EventsList                                // l
	EventsSet                                 // s
	EventsHash                                // h
	EventsSortedSet                           // z
	EventsExpired                             // x
	EventsEvicted                             // e
	EventsStream                              // t
	EventsModule                              // d
	EventsArray                               // a
	EventsNew                                 // n
	EventsOverwritten                         // o
	EventsTypeChanged                         // c
	EventsKeyspace                            // K
	EventsKeyevent                            // E
	EventsKeyMiss                             // m
	EventsSubkeyspace                         // S
	EventsSubkeyevent                         // T
	EventsSubkeyspaceItem                     // I
	EventsSubkeyspaceEvent                    // V

	// EventsAll is the letter A: every class from g to a.
	EventsAll = EventsNew - 1
	// EventsOfFields are the channels that name the fields of a hash.
	EventsOfFields = EventsSubkeyspace | EventsSubkeyevent | EventsSubkeyspaceItem | EventsSubkeyspaceEvent
)

const eventLetters = "g$lshzxetdanocKEmSTIV"

// String spells the set as CONFIG GET does.
func (e Events) String() string {
	var letters []byte
	if e&EventsAll == EventsAll {
		letters = append(letters, 'A')
		// Redis hides n, o and c behind A, although A does not switch them on.
		e &^= EventsAll | EventsNew | EventsOverwritten | EventsTypeChanged
	}
	for i := range len(eventLetters) {
		if e&(1<<i) != 0 {
			letters = append(letters, eventLetters[i])
		}
	}
	return string(letters)
}

func parseEvents(text string) (Events, error) {
	var events Events
	for _, letter := range []byte(text) {
		switch i := strings.IndexByte(eventLetters, letter); {
		case i >= 0:
			events |= 1 << i
		case letter == 'A':
			events |= EventsAll
		default:
			return 0, redisError("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.")
		}
	}
	return events, nil
}

// The text is kept as given, because String can drop letters.
var eventClasses = kind{accepts: "letters of A" + eventLetters, parse: func(text string) (string, error) {
	_, err := parseEvents(text)
	return text, err
}}

var eventsField = field{
	get: func(c *Config) string { return c.KeyspaceEvents.String() },
	set: func(c *Config, value string) { c.KeyspaceEvents, _ = parseEvents(value) },
}
