package config

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/redpoll/redpoll/internal/resp"
)

// The kinds here each serve one or two settings.

const maxBindAddresses = 16

var errWordCount = errors.New("wrong number of arguments")

var addresses = kind{accepts: "addresses", manyWords: true, parse: func(text string) (string, error) {
	if len(strings.Fields(text)) > maxBindAddresses {
		return "", redisError("Too many bind addresses specified.")
	}
	if strings.Contains(text, "#") {
		return "", errors.New("an address cannot have # in it")
	}
	return text, nil
}}

var permissions = kind{accepts: "octal, 0 to 777", parse: func(text string) (string, error) {
	mode, err := strconv.ParseInt(text, 8, 64)
	if err != nil {
		return "", errors.New("argument couldn't be parsed as an octal number")
	}
	if mode < 0 || mode > int64(os.ModePerm) {
		return "", errors.New("argument must be between 0 and 777 inclusive")
	}
	return strconv.FormatInt(mode, 8), nil
}}

var directory = kind{accepts: "path", parse: func(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fmt.Errorf("%s: %w", path, syscall.ENOTDIR)
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}}

var fileName = kind{accepts: "file name", parse: func(name string) (string, error) {
	if name == "" || name == "." || name == ".." || strings.ContainsAny(name, `/\`) {
		return "", errors.New("must be a name, neither empty nor a path")
	}
	return name, nil
}}

var sliceSize = kind{accepts: "power of two, 256 to 65536", parse: func(text string) (string, error) {
	value, err := integer(256, 65536).parse(text)
	if n, _ := parseInteger(value); n&(n-1) != 0 {
		return "", errors.New("array-slice-size must be a power of two")
	}
	return value, err
}}

var sizeOrPercent = kind{accepts: "size or percentage", parse: func(text string) (string, error) {
	if n, ok := parseSize(text); ok {
		return strconv.FormatUint(n, 10), nil
	}
	digits, isPercent := strings.CutSuffix(text, "%")
	switch n, ok := parseInteger(digits); {
	case !isPercent || !ok || n < 0:
		return "", errors.New("argument must be a memory or percent value")
	case n > 100:
		return "", errors.New("percentage argument must be less or equal to 100")
	case n == 0:
		return "0", nil
	}
	return text, nil
}}

var saveSchedule = kind{accepts: "pairs of seconds and changes", manyWords: true, accumulates: true, parse: func(text string) (string, error) {
	words := splitWords(text)
	for i, word := range words {
		n, err := strconv.ParseInt(word, 10, 64)
		isSeconds := i%2 == 0
		if len(words)%2 != 0 || err != nil || n < 0 || isSeconds && n == 0 {
			return "", redisError("Invalid save parameters")
		}
	}
	return text, nil
}}

var masterAddress = kind{accepts: "host and port, or no one", manyWords: true, parse: func(text string) (string, error) {
	if text == "" || resp.Lower(text) == "no one" {
		return "", nil
	}
	words := splitWords(text)
	if len(words) != 2 {
		return "", errWordCount
	}
	if _, err := strconv.ParseUint(words[1], 10, 16); err != nil {
		return "", redisError("Invalid master port")
	}
	return text, nil
}}

var oomScores = kind{accepts: "three of -2000 to 2000", manyWords: true, parse: func(text string) (string, error) {
	words := splitWords(text)
	if len(words) != 3 {
		return "", errWordCount
	}
	for i, word := range words {
		n, err := strconv.Atoi(word)
		if err != nil || n < -2000 || n > 2000 {
			return "", redisError("Invalid oom-score-adj-values, elements must be between -2000 and 2000.")
		}
		words[i] = strconv.Itoa(n)
	}
	return strings.Join(words, " "), nil
}}

var percentiles = kind{accepts: "numbers from 0 to 100", manyWords: true, parse: func(text string) (string, error) {
	words := splitWords(text)
	for i, word := range words {
		p, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(p) {
			return "", redisError("Invalid latency-tracking-info-percentiles parameters")
		}
		if p < 0 || p > 100 {
			return "", errors.New("latency-tracking-info-percentiles parameters should sit between [0.0,100.0]")
		}
		words[i] = strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(p, 'f', 6, 64), "0"), ".")
	}
	return strings.Join(words, " "), nil
}}

var shutdownOptions = kind{accepts: "default, save, nosave, now, force", manyWords: true, parse: func(text string) (string, error) {
	chosen, err := parseSubset(text, "default", "save", "nosave", "now", "force")
	if err != nil {
		return "", err
	}
	if slices.Contains(chosen, "save") && slices.Contains(chosen, "nosave") {
		return "", errors.New("shutdown options SAVE and NOSAVE can't be used simultaneously")
	}
	return strings.Join(chosen, " "), nil
}}

var slotStatistics = kind{accepts: "no, yes, cpu, net, mem", manyWords: true, parse: func(text string) (string, error) {
	chosen, err := parseSubset(text, "no", "yes", "cpu", "net", "mem")
	if slices.Contains(chosen, "yes") || len(chosen) == 3 {
		return "yes", nil
	}
	return strings.Join(chosen, " "), err
}}

// parseSubset returns the choices that text names, in their declared order.
// The first choice stands for none, so it remains only when alone.
func parseSubset(text string, choices ...string) ([]string, error) {
	words := strings.Split(resp.Lower(text), " ")
	choice := oneOf(choices...)
	for _, word := range words {
		if _, err := choice.parse(word); err != nil {
			return nil, err
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(choices[1:]), func(c string) bool { return !slices.Contains(words, c) })
	if len(chosen) == 0 {
		return choices[:1], nil
	}
	return chosen, nil
}

var titleVariables = strings.NewReplacer("{{", "x", "{title}", "x", "{listen-addr}", "x", "{server-mode}", "",
	"{config-file}", "x", "{port}", "x", "{tls-port}", "x", "{unixsocket}", "")

var titleTemplate = kind{accepts: "template", parse: func(text string) (string, error) {
	if title := titleVariables.Replace(text); strings.Trim(title, " ") == "" || strings.Contains(title, "{") {
		return "", errors.New("template format is invalid or contains unknown variables")
	}
	return text, nil
}}
