package azure

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/akshift/akshift/internal/xslices"
)

// environment looks up a variable.
type environment func(string) string

// first returns the value of the first of the variables that is set.
func (env environment) first(names ...string) string {
	return cmp.Or(xslices.Map(names, func(name string) string { return strings.TrimSpace(env(name)) })...)
}

func (env environment) has(names ...string) bool { return env.first(names...) != "" }

// is reports whether a variable is set to this truth value.
func (env environment) is(name string, want bool) bool {
	got, err := strconv.ParseBool(env.first(name))
	return err == nil && got == want
}

// require returns the value of a variable that must be set.
func (env environment) require(name string) (string, error) {
	if !env.has(name) {
		return "", fmt.Errorf("%s is not set", name)
	}
	return env.first(name), nil
}

// file returns the content of the file that a variable names.
func (env environment) file(name string) ([]byte, error) {
	path, err := env.require(name)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		// The outer error names the path, and a secret is easily put in the wrong variable.
		return nil, fmt.Errorf("%s names a file that cannot be read: %w", name, errors.Unwrap(err))
	}
	return data, nil
}

// inlineOrFile returns a value that azurerm takes from NAME or from the file at
// NAME_FILE_PATH. Like azurerm, it refuses to choose between two that differ.
func (env environment) inlineOrFile(name string) (string, error) {
	fileName := name + "_FILE_PATH"
	if !env.has(fileName) {
		return env.require(name)
	}
	data, err := env.file(fileName)
	if err != nil {
		return "", err
	}
	value := string(bytes.TrimSpace(data))
	if env.has(name) && env.first(name) != value {
		return "", fmt.Errorf("%s differs from the content of the file in %s: set only one of them", name, fileName)
	}
	return value, nil
}
