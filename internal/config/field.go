package config

import (
	"os"
	"strconv"
	"strings"
)

// A field ties a setting to its place in Config. set is given only what the
// setting's kind has returned from parse, so it cannot fail.
type field struct {
	get func(*Config) string
	set func(*Config, string)
}

func textField(at func(*Config) *string) field {
	return field{
		get: func(c *Config) string { return *at(c) },
		set: func(c *Config, value string) { *at(c) = value },
	}
}

func boolField(at func(*Config) *bool) field {
	return field{
		get: func(c *Config) string {
			if *at(c) {
				return "yes"
			}
			return "no"
		},
		set: func(c *Config, value string) { *at(c) = value == "yes" },
	}
}

func intField[T int | int64](at func(*Config) *T) field {
	return field{
		get: func(c *Config) string { return strconv.FormatInt(int64(*at(c)), 10) },
		set: func(c *Config, value string) {
			n, _ := parseInteger(value)
			*at(c) = T(n)
		},
	}
}

var bindField = field{
	get: func(c *Config) string { return strings.Join(c.Bind, " ") },
	set: func(c *Config, value string) { c.Bind, c.BindGiven = strings.Fields(value), true },
}

var socketPermField = field{
	get: func(c *Config) string { return strconv.FormatUint(uint64(c.UnixSocketPerm), 8) },
	set: func(c *Config, value string) {
		bits, _ := strconv.ParseUint(value, 8, 32)
		c.UnixSocketPerm = os.FileMode(bits)
	},
}
